"""Plain R.cumprod of (4, 16) has a data race on CUDA"""

import base64
import zlib

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((4, 16), "float32")):
        with R.dataflow():
            y0 = R.cumprod(x0, axis=1)
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")
def unpack(text, dtype):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)

inputs = [np.array([2, 1, 1, 1, -1, 1, 1, -1, 1, -1, 1, -1, 1, -1, -1, 2, 1, -1, -1, 1, -1, -1, -1, -1, -1, 2,
        1, -1, 1, -1, 1, 1, 1, -1, 1, -1, 1, -1, 2, -1, -1, -1, 1, 1, -1, 1, -1, -1, 2, 1, 2, 1, 2, 1, 1,
        -1, 2, -1, 2, -1, 2, 2, 1, 1], "float32").reshape(4, 16)]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = unpack('eAFtztsNgDAMQ9FsRmGybkaAxbiGuCoSH0d2o74iosVXsrZGlyzqkm92el+wV87dM/L3vO7AOO/9dYffGNnYL1nclXj+or5ODuai2YaTjrjsBgbKKYc=', "float32").astype(float)
slack = 0
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"

# A plain run need not show this fault, so it has not passed yet.
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
