"""s_tir.LowerAutoCopy fails on a copy out of shared memory that has a loop of one iteration"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 2, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i = sch.get_loops(pool)[0]
sch.write_at(i, pool, 0, "shared")
sch.bind(i, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
