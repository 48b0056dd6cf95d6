"""Plain R.nn.group_norm of (8,) by (8,) with R.reshape does not build on CUDA …"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((1, 8, "w", "h"), "float32"),
        x1: R.Tensor((8,), "float32"),
        x2: R.Tensor((8,), "float32"),
    ):
        with R.dataflow():
            y0 = R.reshape(x0, shape=(1, 8, -1))
            y1 = R.nn.group_norm(y0, x1, x2, num_groups=2, channel_axis=1, axes=(2,))
            R.output(y1)
        return y1

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_90"}))
