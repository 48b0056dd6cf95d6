"""CUDA codegen: a reinterpreted constant does not compile"""

import tvm
from tvm import s_tir, te, topi
from tvm.support import nvcc

data = te.placeholder((1, 1, 1, 1), "bfloat16", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
sch.bind(sch.get_loops(sch.get_sblock("pool_max"))[0], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_75"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90a")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
