"""Plain R.nn.attention of (1, 4, 1, 8) by (1, 4, 1, 8) silently gives wrong results on CUDA"""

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
    def main(
        x0: R.Tensor((1, 4, 1, 8), "float32"),
        x1: R.Tensor((1, 4, 1, 8), "float32"),
        x2: R.Tensor((1, 4, 1, 8), "float32"),
    ):
        with R.dataflow():
            y0 = R.nn.attention(x0, x1, x2, causal_mask="TopLeft")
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

def unpack(text, dtype):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)

inputs = [whole_numbers(0, (1, 4, 1, 8), -120, 120, 1).astype("float32")]
inputs += [whole_numbers(1, (1, 4, 1, 8), -120, 120, 1).astype("float32")]
inputs += [whole_numbers(2, (1, 4, 1, 8), -120, 120, 1).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = unpack('eAFjYOhxYmB4cJCBQQVI7zjEwHAMSJsAaRUgngLECUA5DyDt4MDAsADIbgBikHgfEFcAMSF5DiegeUD8Aoh1gFjBkYEhAIgPANkMBwF1Yh/x', "float32").astype(float)
slack = unpack('eAE7qsjtkDcnzn7N70X2b2+bOWw56uLg9mgTmC8kKuzA9PGaXeXL/fbeNjtsp7RL2u9c+tXuPDOfw1tHDofuH2/tD2i52QW8N7BvuK1p69DTa8dQlWTX8a7JPsK+2t4gLdp+qr60/YIUX3vvWBaHrc4u9qGTzOyuhufaMYjdtl/NJ2QHAFUwNKk=', "float32")
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
