"""loop_partition dies on a segmentation fault where the loop holds two statements"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
weight = te.placeholder((2, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
try:
    conv = sch.get_sblock("conv2d_nchw")
    *_, i, _, j, _, _, _ = sch.get_loops(conv)
    sch.compute_at(sch.cache_read(conv, 1, "shared"), j)
    sch.loop_partition(i, [1, None])
except s_tir.ScheduleError as error:
    print("refused, which would be fine:", error)
