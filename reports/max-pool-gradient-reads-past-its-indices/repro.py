"""Plain R.grad.max_pool2d_backward of (1, 1, 2, 3) by (1, 1, 4, 3) reads out of bounds on CUDA"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, 2, 3), "float32"), x1: R.Tensor((1, 1, 4, 3), "float32")):
        with R.dataflow():
            y0 = R.grad.max_pool2d_backward(x0, x1, strides=(1, 1), pool_size=(3, 1))
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
rng = np.random.default_rng(0)
inputs = [rng.choice(np.r_[-9:0, 1:10], (1, 1, 2, 3)).astype("float32")]
inputs += [rng.choice(np.r_[-9:0, 1:10], (1, 1, 4, 3)).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device, memory_cfg="naive")  # a pool would hide the overrun
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())

# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (1,):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not show it either")
    raise SystemExit(125)
