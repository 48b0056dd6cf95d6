"""Plain R.sum of (4, m, n, 2) does not build on CUDA (dlight.gpu.Reduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, "m", "n", 2), "float32")):
        with R.dataflow():
            y0 = R.sum(x0, axis=(2,))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
