"""Plain R.image.resize2d of (1, 1, 2, 2) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, 2, 2), "float32")):
        with R.dataflow():
            y0 = R.image.resize2d(x0, size=(1, 2), coordinate_transformation_mode="align_corners")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
