"""Plain R.multiply of float64 (4, 64) silently gives wrong results on CUDA (CUDA codegen)"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 64), "float64")):
        with R.dataflow():
            y0 = R.multiply(x0, R.const(1e-20, "float64"))
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.choice(np.r_[-9:0, 1:10], (4, 64)).astype("float64")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=1e-9)
