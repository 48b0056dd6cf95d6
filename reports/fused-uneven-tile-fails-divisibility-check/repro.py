"""Plain R.nn.conv2d of (1, 8, n, 16) by (3, 3, 1, 16) does not build on CUDA (dlight.gpu.Reduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 8, "n", 16), "float32"), x1: R.Tensor((3, 3, 1, 16), "float32")):
        with R.dataflow():
            y0 = R.nn.conv2d(x0, x1, data_layout="NHWC", kernel_layout="HWIO", groups=16)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
