"""Plain R.nn.conv1d of (1, 4, n) by (3, 4, 1) does not build on CUDA (dlight.gpu.Matmul)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 4, "n"), "float32"), x1: R.Tensor((3, 4, 1), "float32")):
        with R.dataflow():
            y0 = R.nn.conv1d(x0, x1, strides=(2,))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
