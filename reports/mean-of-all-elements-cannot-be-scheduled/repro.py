"""Plain R.mean of (8,) does not build on CUDA (dlight.gpu.Reduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((8,), "float32")):
        with R.dataflow():
            y0 = R.mean(x0)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
