"""CUDA codegen: a vector is stored through a volatile pointer, which does not compile"""

import tvm
from tvm import s_tir, te, topi
from tvm.support import nvcc

data = te.placeholder((1, 2, 1, 1), "float32", "data")
weight = te.placeholder((2, 2, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
i, j, *_, k, _, _ = sch.get_loops(sch.get_sblock("conv2d_nchw"))
sch.bind(k, "threadIdx.y")
sch.bind(j, "threadIdx.x")
pad = sch.get_sblock("pad_temp")
sch.set_scope(pad, 0, "shared")
sch.compute_at(pad, i)
sch.vectorize(sch.get_loops(pad)[-1])
sch.bind(i, "blockIdx.x")

with tvm.transform.PassContext(config={"tirx.merge_static_smem": True}):
    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
