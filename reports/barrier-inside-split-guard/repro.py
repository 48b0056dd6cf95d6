"""An imperfect split guards a sum in shared memory, and TVM aborts because it wants a barrier inside …"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.global_pool(data, "avg")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
average = sch.get_sblock("adaptive_pool_avg")
pool = sch.get_sblock("adaptive_pool_sum")
sch.set_scope(pool, 0, "shared")
i = sch.get_loops(average)[0]
sch.compute_at(pool, i, preserve_unit_loops=True)
sch.split(sch.get_loops(pool)[-3], [None, 2])
sch.bind(i, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
