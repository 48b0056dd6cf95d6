"""Plain R.nn.max_pool3d of (1, 1, 1, 2, 1) with R.nn.pad does not build on CUDA (dlight.gpu.GeneralReduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, 1, 2, 1), "float32")):
        with R.dataflow():
            y0 = R.nn.max_pool3d(x0, pool_size=(1, 2, 1))
            y1 = R.nn.pad(y0, pad_width=(0, 0, 0, 0, 0, 0, 0, 1, 0, 0))
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
