"""Plain R.add of float8_e4m3fn (4, 64) by (4, 64) does not build on CUDA (CUDA codegen)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.support import nvcc

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 64), "float8_e4m3fn"), x1: R.Tensor((4, 64), "float8_e4m3fn")):
        with R.dataflow():
            y0 = R.add(x0, x1)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
