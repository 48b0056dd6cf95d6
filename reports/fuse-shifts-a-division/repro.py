"""fuse: it simplifies a block's index to another value"""

import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 2), "float32", "weight")
out = topi.nn.conv2d_transpose_nchw(data, weight, (1, 3), (0, 0, 0, 0), "float32", (0, 0))
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("data_pad"))
sch.compute_inline(sch.get_sblock("kernel_transform"))
data_dilate = sch.get_sblock("data_dilate")
sch.transform_layout(data_dilate, ("write", 0), lambda i0, i1, i2, i3: (i0, i1, i2, i3 // 4, i3 % 4,), pad_value=0.0)
*_, i, _, _, j, k = sch.get_loops(sch.get_sblock("compute"))
sch.reorder(j, k, i)
sch.set_scope(data_dilate, 0, "shared")
sch.compute_at(data_dilate, i)
shared = sch.cache_read(data_dilate, 0, "shared")
sch.compute_at(shared, k)
sch.fuse(sch.get_loops(shared)[-2], k)
sch.bind(sch.get_loops(shared)[0], "blockIdx.x")

lib = tvm.compile(sch.mod, target="cuda")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "data_shared_ptr[-1] = data_ptr[-1];" in x][:1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], shape).astype("float32") for shape in [(1, 1, 1, 1), (1, 1, 1, 2)]]
arrays += [np.full((1, 1, 1, 2), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=0, atol=0)

# A GPU need not show this fault, so the test beside this file decides.
test = Path(__file__).with_name("test_regression.py")
if not test.exists() or not find_spec("pytest"):
    print("not tested: the GPU did not show it, and test_regression.py or pytest is missing")
    raise SystemExit(125)
runpy.run_path(str(test))["test_fuse_write_outside"]()
