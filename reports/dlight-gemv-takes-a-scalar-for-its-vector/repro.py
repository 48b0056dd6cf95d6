"""Plain R.where of bool () by (2, 1, 2) with R.sum does not build on CUDA (dlight.gpu.GEMV)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((), "bool"), x1: R.Tensor((2,), "float32"), x2: R.Tensor((2, 1, 2), "float32")):
        with R.dataflow():
            y0 = R.where(x0, x2, x1)
            y1 = R.sum(y0, axis=(2,))
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
