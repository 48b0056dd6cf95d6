"""Plain R.matmul of int8 (128, 128) by (128, 128) does not build for sm_80 (s_tir.InjectSoftwarePipeline)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((128, 128), "int8"), x1: R.Tensor((128, 128), "int8")):
        with R.dataflow():
            y0 = R.matmul(x0, x1, out_dtype="int32")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))
