"""Plain R.grad.avg_pool2d_backward of (1, 2, 3, 3) by (1, 2, 5, 5) silently gives wrong results on CUDA"""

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
    def main(x0: R.Tensor((1, 2, 3, 3), "float32"), x1: R.Tensor((1, 2, 5, 5), "float32")):
        with R.dataflow():
            y0 = R.grad.avg_pool2d_backward(x0, x1, pool_size=(2, 2), strides=(2, 2), ceil_mode=True, count_include_pad=True)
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

inputs = [whole_numbers(0, (1, 2, 3, 3), -9, 9, 1).astype("float32")]
inputs += [whole_numbers(1, (1, 2, 5, 5), -9, 9, 1).astype("float32")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

got = run(lib, tvm.cuda())  # what follows is from NumPy
want = unpack('eAFtzEEZwCAMg9FIQAJKNqRVAo5WKZNCfvi49fAOpCFSPNrylRAoMjlHy4NelY0hobuH4P0dv/+AvMruPd2HrMqmN8H23s8FqG8r+w==', "float32").astype(float)
slack = unpack('eAFjYthgwgTGLGZMDCC8wRTCB4kjixkAxUHYDagGhEHqsIm1AOVazJgZYsAYqA7EB6oFYSkgWwoqjk0MIo+wF2Q+NrFjQHNAGGQ22HwzADn3HC8=', "float32")
out = got[0].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
