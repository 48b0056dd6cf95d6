"""Plain R.add of uint8 (4, 64) by (4, 64) with R.right_shift silently gives wrong results on CUDA (CUDA codegen)"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 64), "uint8"), x1: R.Tensor((4, 64), "uint8")):
        with R.dataflow():
            y0 = R.add(x0, x1)
            y1 = R.right_shift(y0, R.const(1, "uint8"))
            R.output(y1)
        return y1

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.integers(0, 256, (4, 64)).astype("uint8")]
inputs += [rng.integers(0, 256, (4, 64)).astype("uint8")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=0, atol=0)
