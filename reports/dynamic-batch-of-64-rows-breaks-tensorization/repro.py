"""Plain R.matmul of float16 (n, 64, 128) by (128, 128) does not build for sm_80 (dlight.gpu.Matmul)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor(("n", 64, 128), "float16"), x1: R.Tensor((128, 128), "float16")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))
