"""Plain R.nn.conv2d of (1, 24, 7, 7) by (12, 8, 1, 1) with R.add silently gives wrong results on CUDA …"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((1, 24, 7, 7), "float32"),
        x1: R.Tensor((12, 8, 1, 1), "float32"),
        x2: R.Tensor((12, 1, 1), "float32"),
    ):
        with R.dataflow():
            y0 = R.nn.conv2d(x0, x1, groups=3)
            y1 = R.add(y0, x2)
            R.output(y1)
        return y1

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.choice(np.r_[-9:0, 1:10], (1, 24, 7, 7)).astype("float32")]
inputs += [rng.choice(np.r_[-9:0, 1:10], (12, 8, 1, 1)).astype("float32")]
inputs += [rng.choice(np.r_[-9:0, 1:10], (12, 1, 1)).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=0, atol=0)
