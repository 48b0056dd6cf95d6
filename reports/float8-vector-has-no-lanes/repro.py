"""Plain R.nn.conv2d of (1, 4, 3, 3) by (4, 4, 1, 1) with R.astype does not build on CUDA (CUDA codegen)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.support import nvcc

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 4, 3, 3), "float32"), x1: R.Tensor((4, 4, 1, 1), "float32")):
        with R.dataflow():
            y0 = R.nn.conv2d(x0, x1)
            y1 = R.astype(y0, dtype="float8_e4m3fn")
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
