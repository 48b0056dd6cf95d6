"""rolling_buffer fails a check on a function with 64-bit indices, as Relax makes them"""

import tvm
from tvm import s_tir, te, topi

batch = te.var("batch", "int64")
data = te.placeholder((batch, 1, 1, 3), "float32", "data")
out = topi.nn.pool2d(data, (1, 2), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out], index_dtype_override="int64")

sch = s_tir.Schedule(func)
try:
    pool = sch.get_sblock("pool_max")
    i = sch.get_loops(pool)[-3]
    local = sch.cache_read(pool, 0, "local")
    sch.compute_at(local, i)
    sch.rolling_buffer(local, 0)
except s_tir.ScheduleError as error:
    print("refused, which would be fine:", error)
