"""CUDA codegen: the alignment of vector loads is checked, but not that of vector stores"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 2, 1, 2), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
shared = sch.cache_read(pool, 0, "shared")
i = sch.get_loops(pool)[0]
sch.compute_at(shared, i)
sch.storage_align(shared, 0, -2, 2, 1)
sch.vectorize(sch.get_loops(shared)[-1])
sch.bind(i, "blockIdx.x")

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.integers(-16777216, 0, (1, 2, 1, 2)).astype("float32")]
arrays += [np.full((1, 2, 1, 2), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)
