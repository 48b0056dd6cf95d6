"""Plain R.image.resize2d of (1, 1, n, 2) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, "n", 2), "float32")):
        with R.dataflow():
            y0 = R.image.resize2d(x0, size=(4, 4), method="nearest_neighbor", coordinate_transformation_mode="asymmetric", rounding_method="floor")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
