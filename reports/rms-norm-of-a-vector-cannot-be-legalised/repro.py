"""Plain R.nn.rms_norm of (16,) by (16,) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((16,), "float32"), x1: R.Tensor((16,), "float32")):
        with R.dataflow():
            y0 = R.nn.rms_norm(x0, x1, axes=(-1,))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
