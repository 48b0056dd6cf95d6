"""CUDA codegen: a strided load of eight int8 does not compile"""

import tvm
from tvm import s_tir, te, topi
from tvm.support import nvcc

data = te.placeholder((1, 8, 1, 1), "int8", "data")
weight = te.placeholder((8, 1, 1, 2), "int8", "weight")
out = topi.nn.conv2d_transpose_nchw(data, weight, (1, 1), (0, 0, 0, 0), "int32", (0, 0))
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
data_dilate = sch.get_sblock("data_dilate")
compute = sch.get_sblock("compute")
i, j, *_, k = sch.get_loops(sch.get_sblock("kernel_transform"))
sch.reorder(k, i)
sch.bind(k, "blockIdx.x")
pad = sch.get_sblock("data_pad")
l = sch.get_loops(compute)[0]
sch.vectorize(j)
sch.bind(l, "blockIdx.x")
sch.compute_inline(data_dilate)
sch.compute_inline(pad)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
