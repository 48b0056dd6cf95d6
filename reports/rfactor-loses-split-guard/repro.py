"""compute_at of an rfactor block rebuilds its loops without the guard of the imperfect split, so the …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
partial = sch.rfactor(sch.split(sch.get_loops(pool)[-1], [None, 2])[0], 4)
sch.set_scope(partial, 0, "local")
j = sch.get_loops(pool)[-2]
sch.bind(j, "blockIdx.x")
sch.compute_at(partial, j)

lib = tvm.compile(sch.mod, target="cuda")
print("A plain run may pass. Use: compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1 python repro.py")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "pool_max_rf_local_ptr[0] = max(pool_max_rf_local_ptr[0], data_ptr[ax0]" in x][:1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
rng = np.random.default_rng(0)
arrays = [rng.integers(-16777216, 0, (1, 1, 1, 1)).astype("float32")]
arrays += [np.full((1, 1, 1, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)
