"""Plain R.minimum of int32 (4, 64) by (4, 64) with R.subtract silently gives wrong results on CUDA …"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 64), "int32"), x1: R.Tensor((4, 64), "int32")):
        with R.dataflow():
            y0 = R.minimum(x0, x1)
            y1 = R.subtract(y0, x0)
            R.output(y1)
        return y1

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.integers(-2000000000, -1499999999, (4, 64)).astype("int32")]
inputs += [rng.integers(1000000000, 2000000001, (4, 64)).astype("int32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=0, atol=0)
