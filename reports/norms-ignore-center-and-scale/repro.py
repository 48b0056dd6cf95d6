"""Plain R.nn.layer_norm of (2, 4) by (4,) silently gives wrong results on CUDA"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((2, 4), "float32"), x1: R.Tensor((4,), "float32"), x2: R.Tensor((4,), "float32")):
        with R.dataflow():
            y0 = R.nn.layer_norm(x0, x1, x2, axes=(-1,), center=False)
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target="cuda")

def whole_numbers(stream, shape, low, high, one_in):  # SplitMix64
    bits = (np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64) + (stream << 32)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    bits ^= bits >> 31
    values = ((bits >> 32) % (high - low + (not low < 0 < high))).astype(int) + low
    return ((values + (low < 0 < high) * (values >= 0)) * (bits % 2**32 % one_in == 0)).reshape(shape)

inputs = [whole_numbers(0, (2, 4), -9, 9, 1).astype("float32")]
inputs += [whole_numbers(1, (4,), -9, 9, 1).astype("float32")]
inputs += [whole_numbers(2, (4,), -9, 9, 1).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = np.array([7.29056931, -15.2320824, -0.3905662, -1.95283103, 10.2522907, -5.38245249, 1.28153634,
        -2.9902513], "float32").reshape(8).astype(float)
slack = np.array([5.09418751e-05, 9.85984807e-05, 3.30826015e-06, 1.65376659e-05, 4.75609086e-05,
        2.57063894e-05, 5.94511357e-06, 1.43273674e-05], "float32").reshape(8)
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
