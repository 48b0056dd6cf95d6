"""s_tir.LowerAutoCopy drops the cast in a copy out of shared memory"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
local = sch.cache_write(pool, 0, "local")
i = sch.get_loops(local)[-2]
sch.compute_at(pool, i)
sch.write_at(i, local, 0, "shared")
sch.unsafe_set_dtype(local, 0, "float64")
sch.bind(i, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
