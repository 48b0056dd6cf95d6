"""Plain R.nn.adaptive_avg_pool2d of (1, 8, 7, 7) leaves GPU work in host code on CUDA"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 8, 7, 7), "float32")):
        with R.dataflow():
            y0 = R.nn.adaptive_avg_pool2d(x0, output_size=(3, 3))
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.integers(0, 2, (1, 8, 7, 7)).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-4)
