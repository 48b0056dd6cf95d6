"""Plain R.matmul of float16 (128, 128) by (128, 128) cannot be launched for sm_75"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((128, 128), "float16"), x1: R.Tensor((128, 128), "float16")):
        with R.dataflow():
            y0 = R.matmul(x0, x1)
            R.output(y0)
        return y0

if not tvm.cuda().exist or "sm_" + tvm.cuda().compute_version.replace(".", "") not in "sm_75":
    print("not tested: this needs a GPU of sm_75")
    raise SystemExit(125)
lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_75"}))
rng = np.random.default_rng(0)
inputs = [rng.choice(np.r_[-3:0, 1:4], (128, 128)).astype("float16")]
inputs += [rng.choice(np.r_[-3:0, 1:4], (128, 128)).astype("float16")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=0, atol=0)
