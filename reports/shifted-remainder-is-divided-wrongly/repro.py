"""Plain R.slice_scatter of (4, 8) by (4, 4) silently gives wrong results on CUDA"""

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
    def main(x0: R.Tensor((4, 8), "float32"), x1: R.Tensor((4, 4), "float32")):
        with R.dataflow():
            y0 = R.slice_scatter(x0, x1, start=0, end=8, step=2, axis=1)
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

inputs = [whole_numbers(0, (4, 8), -9, 9, 1).astype("float32")]
inputs += [whole_numbers(1, (4, 4), -9, 9, 1).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device, memory_cfg="naive")  # a pool would hide the overrun
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = unpack('eAE1jFsRgEAMxFYCjijOkHJSipOTQkKHj066s48kT9KVHDDwPoeLf/VcQXPqXeTVFx3Ozu/r7R5t382C3yZ/9NDm9bpewZEbSA==', "float32").astype(float)
slack = 0
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"

# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
