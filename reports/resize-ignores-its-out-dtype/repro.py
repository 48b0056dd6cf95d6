"""Plain R.image.resize2d of float16 (1, 1, 2, 2) returns another type than it declares"""

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 1, 2, 2), "float16")):
        with R.dataflow():
            y0 = R.image.resize2d(x0, size=(4, 4), out_dtype="float32")
            R.output(y0)
        return y0

lib = tvm.compile(Module, target="llvm")
rng = np.random.default_rng(0)
inputs = [rng.integers(0, 2, (1, 1, 2, 2)).astype("float16")]

def run(lib, device):
    vm = relax.VirtualMachine(lib, device)
    results = vm["main"](*(tvm.runtime.tensor(each, device) for each in inputs))
    return [results.numpy()]

for got, declared in zip(run(lib, tvm.cpu()), [Module["main"].ret_ty]):
    assert got.dtype == str(declared.dtype), f"legalisation changes the type of a result\n{got.dtype}, not {declared}"
