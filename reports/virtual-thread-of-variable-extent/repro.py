"""s_tir.InjectVirtualThread: a virtual thread of variable extent ends the process"""

import tvm
from tvm import s_tir, te, topi

batch = te.var("batch", "int64")
data = te.placeholder((batch, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out], index_dtype_override="int64")

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i, *_, j = sch.get_loops(sch.cache_write(pool, 0, "local"))
sch.bind(j, "blockIdx.x")
sch.bind(i, "vthread.x")
sch.compute_at(pool, j)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
