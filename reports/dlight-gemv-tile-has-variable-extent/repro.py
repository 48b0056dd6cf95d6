"""Plain R.matmul of (4, 6, 64) by (4, 64, 1) does not build on CUDA (dlight.gpu.GEMV)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 6, 64), "float32"), x1: R.Tensor((4, 64, 1), "float32")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
