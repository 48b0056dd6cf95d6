"""A barrier that nothing needs is put inside a pooling window's loop, whose length differs from …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 2, 2, 1), "float32", "data")
out = topi.nn.adaptive_pool(data, (5, 1), "avg")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
average = sch.get_sblock("adaptive_pool_avg")
pool = sch.get_sblock("adaptive_pool_sum_l1")
sch.set_scope(pool, 0, "shared")
i = sch.get_loops(average)[0]
sch.compute_at(pool, i, preserve_unit_loops=True)
sch.bind(sch.get_loops(pool)[-3], "threadIdx.x")
sch.bind(i, "blockIdx.x")

lib = tvm.compile(sch.mod, target="cuda")
print("A plain run may pass. Use: compute-sanitizer --tool synccheck --error-exitcode 1 python repro.py")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "__syncthreads();" in x][:1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], (1, 2, 2, 1)).astype("float32")]
arrays += [np.full((1, 2, 5, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=4.77e-07, atol=0)
