"""Plain R.hamming_window does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main():
        with R.dataflow():
            y0 = R.hamming_window(window_size=1, periodic=False, alpha=0.54, beta=0.46, dtype="bfloat16")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
