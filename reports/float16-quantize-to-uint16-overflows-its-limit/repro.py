"""Plain R.quantize of float16 (4,) does not build on CUDA"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4,), "float16")):
        with R.dataflow():
            y0 = R.quantize(x0, R.const(2, "float16"), R.const(0, "int8"), axis=0, out_dtype="uint16")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
