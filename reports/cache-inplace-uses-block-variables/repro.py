"""cache_inplace: the copies use the block's own axes outside the block"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i, *_, j, _ = sch.get_loops(pool)
sch.bind(i, "blockIdx.x")
sch.decompose_reduction(pool, j)
sch.cache_inplace(pool, 0, "local")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
