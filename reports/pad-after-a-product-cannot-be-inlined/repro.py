"""Plain R.matmul of (32, 16) by (16, 64) with R.nn.pad does not build on CUDA (dlight.gpu.Matmul)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((32, 16), "float32"), x1: R.Tensor((16, 64), "float32")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            y1 = R.nn.pad(y0, pad_width=(0, 2, 0, 0))
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
