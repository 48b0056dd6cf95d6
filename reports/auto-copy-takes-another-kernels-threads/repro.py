"""s_tir.LowerAutoCopy: a copy is spread over the threads of another kernel"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 2, 1), "float32", "data")
out = topi.nn.global_pool(data, "avg")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
sch.bind(sch.get_loops(sch.get_sblock("adaptive_pool_avg"))[1], "threadIdx.x")
pool = sch.get_sblock("adaptive_pool_sum")
*_, j, _, k, _ = sch.get_loops(pool)
sch.bind(k, "threadIdx.x")
shared = sch.cache_read(pool, 0, "shared")
sch.compute_at(shared, j)
local = sch.cache_read(shared, 0, "local")
sch.compute_at(local, j)
sch.read_at(j, local, 0, "shared")
sch.bind(j, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
