"""Plain R.median of (4, 15) does not build on CUDA (CUDA codegen)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 15), "float32")):
        with R.dataflow():
            y0 = R.median(x0, axis=1)[0]
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
