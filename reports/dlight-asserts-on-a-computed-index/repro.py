"""Plain R.vision.roi_align of (1, 4, 8, 8) by (2, 5) does not build on CUDA (dlight.gpu.Reduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 4, 8, 8), "float32"), x1: R.Tensor((2, 5), "float32")):
        with R.dataflow():
            y0 = R.vision.roi_align(x0, x1, sample_ratio=2, layout="NCHW", pooled_size=(3, 3), spatial_scale=1.0)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
