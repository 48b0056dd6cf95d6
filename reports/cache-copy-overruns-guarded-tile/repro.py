"""cache_read of a producer whose loops are guarded copies the whole unguarded range, four elements, …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 3), (1, 1), (1, 1), (0, 1, 0, 1), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, j, _, k = sch.get_loops(pool)
j_inner = sch.split(j, [None, 4])[-1]
sch.reorder(k, i)
sch.bind(j_inner, "threadIdx.x")
pad = sch.get_sblock("pad_temp")
sch.set_scope(pad, 0, "shared")
sch.compute_at(pad, i, preserve_unit_loops=True)
*_, l, m = sch.get_loops(pad)
sch.split(sch.fuse(l, m), [None, 2])
sch.cache_read(pool, 0, "shared")

lib = tvm.compile(sch.mod, target="cuda")
print("A plain run may pass. Use: compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1 python repro.py")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "pad_temp_shared_ptr[ax3] = pad_temp_shared_ptr[ax3];" in x][:1])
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
