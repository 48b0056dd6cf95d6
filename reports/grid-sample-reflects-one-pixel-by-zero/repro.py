"""Plain R.image.grid_sample of (1, 1, 1, 2) by (1, 2, 2, 2) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, 1, 2), "float32"), x1: R.Tensor((1, 2, 2, 2), "float32")):
        with R.dataflow():
            y0 = R.image.grid_sample(x0, x1, padding_mode="reflection", align_corners=True)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
