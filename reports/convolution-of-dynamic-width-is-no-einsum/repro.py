"""Plain R.nn.conv2d of (1, 3, 8, n) by (8, 3, 3, 3) does not build on CUDA (dlight.gpu.Matmul)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 3, 8, "n"), "float32"), x1: R.Tensor((8, 3, 3, 3), "float32")):
        with R.dataflow():
            y0 = R.nn.conv2d(x0, x1)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
