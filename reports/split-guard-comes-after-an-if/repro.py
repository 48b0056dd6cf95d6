"""split: evaluates an outer `if` before its own guard"""

import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(a: T.Buffer((8,), "float32"), b: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("zero"):
            v = T.axis.spatial(8, i)
            b[v] = T.float32(0.0)
    for i in range(8):
        if a[i] > T.float32(0.0):
            with T.sblock("keep"):
                v = T.axis.spatial(8, i)
                b[v] = a[v]

sch = s_tir.Schedule(main)
sch.bind(sch.get_loops(sch.get_sblock("zero"))[0], "threadIdx.x")
l5 = sch.split(sch.get_loops(sch.get_sblock("keep"))[0], [None, 3])[-1]
sch.bind(l5, "threadIdx.x")

lib = tvm.compile(sch.mod, target="cuda")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "if (0x0p+0f/*0.000000e+00*/ < a_ptr[((i_0 * 3) + ((int)threadIdx.x))])" in x][:1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-9:0, 1:10], (8,)).astype("float32")]
arrays += [np.full((8,), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(main, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)

# A GPU need not show this fault, so the test beside this file decides.
test = Path(__file__).with_name("test_regression.py")
if not test.exists() or not find_spec("pytest"):
    print("not tested: the GPU did not show it, and test_regression.py or pytest is missing")
    raise SystemExit(125)
runpy.run_path(str(test))["test_split_read_outside"]()
