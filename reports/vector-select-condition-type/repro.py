"""Plain R.matmul of (32, 16) by (16, 64) with R.where does not build on CUDA (CUDA codegen)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.support import nvcc

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((32, 1), "bool"),
        x1: R.Tensor((32, 16), "float32"),
        x2: R.Tensor((16, 64), "float32"),
    ):
        with R.dataflow():
            y0 = R.matmul(x1, x2)
            y1 = R.where(x0, y0, R.const(0.0, "float32"))
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
