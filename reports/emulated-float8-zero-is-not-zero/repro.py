"""Plain R.astype of float8_e4m3fn (4, 64) silently gives wrong results for sm_80"""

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
    def main(x0: R.Tensor((4, 64), "float8_e4m3fn")):
        with R.dataflow():
            y0 = R.astype(x0, dtype="float16")
            R.output(y0)
        return y0

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))

def whole_numbers(stream, shape, low, high, one_in):  # SplitMix64
    bits = (np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64) + (stream << 32)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    bits ^= bits >> 31
    values = ((bits >> 32) % (high - low + (not low < 0 < high))).astype(int) + low
    return ((values + (low < 0 < high) * (values >= 0)) * (bits % 2**32 % one_in == 0)).reshape(shape)

def unpack(text, dtype):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)

inputs = [whole_numbers(0, (4, 64), 0, 4, 1).astype("float8_e4m3fn")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = unpack('eAFFkVEOwCAIQznYPojx/mdaH29kM0aghVZXp+6srq5TT9WXJUh2ptaJ7mBw2GdQ2JX4yVrkTq2S39lMYZGhBRtFp5DLlcM0HVFVH2U9gjkFFJy9s0WYTL0zV39okIn8ijjFpd7hoqcD+hcD5/MeVDfbGg5WqyfCr7PQtZMIlPs5E44vQbSvA09u56S3U5FJ//aCsu3zhXAB22qOsP2rKnMrOPuS9QJIlTRn', "float16").astype(float)
slack = 0
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
