"""Plain R.nn.batch_norm of (1, 16, 1, 1) by (16,) does not build on CUDA (reverse_compute_inline)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((1, 16, 1, 1), "float32"),
        x1: R.Tensor((16,), "float32"),
        x2: R.Tensor((16,), "float32"),
        x3: R.Tensor((16,), "float32"),
        x4: R.Tensor((16,), "float32"),
    ):
        with R.dataflow():
            y0 = R.nn.batch_norm(x0, x1, x2, x3, x4, axis=1)[0]
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
