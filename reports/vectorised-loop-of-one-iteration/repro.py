"""tirx.VectorizeLoop: a vectorised loop of one iteration fails a check of its lanes"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
unit = sch.add_unit_loop(pool)
sch.vectorize(unit)
sch.annotate(unit, "pragma_loop_partition_hint", 1)
sch.bind(sch.get_loops(pool)[0], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
