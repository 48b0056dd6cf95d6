"""Plain R.nn.pixel_shuffle of (1, 16, 8, 8) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 16, 8, 8), "float32")):
        with R.dataflow():
            y0 = R.nn.pixel_shuffle(x0, upscale_factor=2)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
