"""Plain R.nn.max_pool2d of (1, 1, n, 4) with R.nn.relu does not build on CUDA (FuseOps)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, "n", 4), "float32")):
        with R.dataflow():
            y0 = R.nn.max_pool2d(x0, strides=(2, 2), pool_size=(1, 1), ceil_mode=True)
            y1 = R.nn.relu(y0)
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
