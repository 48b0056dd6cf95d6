"""Plain R.grad.max_pool2d_backward of (1, 4, 4, 4) by (1, 4, 8, 8) does not build on CUDA …"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 4, 4, 4), "float32"), x1: R.Tensor((1, 4, 8, 8), "float32")):
        with R.dataflow():
            y0 = R.grad.max_pool2d_backward(x0, x1, strides=(2, 2), pool_size=(2, 2))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
