"""s_tir.PlanAndUpdateBufferAllocationLocation: the analysis of bounds takes a positive divisor for …"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((2, 1, 1, 8), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i, j, k, l, *_ = sch.get_loops(pool)
fused_outer, fused_inner = sch.split(sch.fuse(i, j, k, l), [None, 8])
sch.bind(fused_outer, "threadIdx.x")
shared = sch.cache_read(pool, 0, "shared")
sch.compute_at(shared, fused_inner, preserve_unit_loops=True)
*_, m, n, p, q = sch.get_loops(shared)
fused2_outer = sch.split(sch.fuse(m, n, p, q), [None, 2])[0]
shared2 = sch.cache_read(shared, 0, "shared")
sch.compute_at(shared2, fused2_outer, preserve_unit_loops=True)
*_, r, s, u, v = sch.get_loops(shared2)
sch.fuse(r, s, u, v)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
