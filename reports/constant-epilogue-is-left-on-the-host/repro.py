"""Plain R.matmul of (4, 4) by (4, 4) with R.greater_equal + R.logical_or + R.astype leaves GPU work in host …"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 4), "float32"), x1: R.Tensor((4, 4), "float32"), x2: R.Tensor((), "float32")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            y1 = R.greater_equal(y0, x2)
            y2 = R.logical_or(y1, R.const(1, "bool"))
            y3 = R.astype(y2, dtype="int64")
            R.output(y3)
        return y3

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.integers(0, 2, (4, 4)).astype("float32")]
inputs += [rng.integers(0, 2, (4, 4)).astype("float32")]
inputs += [np.array(rng.integers(0, 2, ())).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-4)
