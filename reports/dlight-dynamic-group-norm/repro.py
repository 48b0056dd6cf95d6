"""Plain R.nn.group_norm of (2, 4, n) by (4,) does not build on CUDA (dlight.gpu.GeneralReduction)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((2, 4, "n"), "float32"),
        x1: R.Tensor((4,), "float32"),
        x2: R.Tensor((4,), "float32"),
    ):
        with R.dataflow():
            y0 = R.nn.group_norm(x0, x1, x2, num_groups=2, channel_axis=1, axes=(2,))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
