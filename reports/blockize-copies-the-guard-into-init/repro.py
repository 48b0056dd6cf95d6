"""blockize: the guard of an imperfect split is copied into the new init block without its loops"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
_, i, _, j, *_ = sch.get_loops(sch.get_sblock("pool_max"))
sch.vectorize(sch.split(j, [None, 2])[-1])
sch.bind(sch.get_loops(sch.blockize(i))[-1], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
