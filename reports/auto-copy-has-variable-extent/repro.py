"""s_tir.LowerAutoCopy takes the extent of a copy for a constant"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 2, 2), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, j, _, _ = sch.get_loops(pool)
fused_outer, fused_inner = sch.split(sch.fuse(i, j), [None, 1])
sch.bind(fused_outer, "threadIdx.x")
sch.read_at(fused_inner, pool, 0, "shared")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
