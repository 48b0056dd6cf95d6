"""Plain R.matmul of (m, n) by (n, 1) with R.subtract does not build on CUDA (dlight.gpu.GEMV)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor(("m", "n"), "float32"), x1: R.Tensor(("n", 1), "float32")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            y1 = R.subtract(y0, x0)
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
