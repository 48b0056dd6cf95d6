"""Plain R.concat of (1, 1, 1) by (1, 1, 1) with R.triu reads out of bounds on CUDA (CUDA codegen)"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(
        x0: R.Tensor((1, 1, 1), "float32"),
        x1: R.Tensor((1, 1, 1), "float32"),
        x2: R.Tensor((1, 1, 1), "float32"),
    ):
        with R.dataflow():
            y0 = R.concat([x0, x1, x2], axis=2)
            y1 = R.triu(y0, k=1)
            R.output(y1)
        return y1

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.choice(np.r_[-9:0, 1:10], (1, 1, 1)).astype("float32")]
inputs += [rng.choice(np.r_[-9:0, 1:10], (1, 1, 1)).astype("float32")]
inputs += [rng.choice(np.r_[-9:0, 1:10], (1, 1, 1)).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device, memory_cfg="naive")  # a pool would hide the overrun
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, want in zip(run(lib, tvm.cuda()), run(tvm.compile(Module, target="llvm"), tvm.cpu())):
    np.testing.assert_allclose(got, want, rtol=0, atol=0)

# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
