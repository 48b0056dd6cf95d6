"""read_at: it raises KeyError where the consumer's fused loops have a variable extent"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 2, 3, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nhwc(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
try:
    pad = sch.get_sblock("pad_temp")
    _, i, j, *_ = sch.get_loops(sch.get_sblock("conv2d_nhwc"))
    fused_outer, fused_inner = sch.split(sch.fuse(i, j), [None, 3])
    sch.bind(fused_outer, "threadIdx.x")
    sch.set_scope(pad, 0, "shared")
    sch.compute_at(pad, fused_inner, preserve_unit_loops=True)
    *_, k, l, _ = sch.get_loops(pad)
    sch.fuse(k, l)
    sch.read_at(fused_outer, pad, 0, "local")
except s_tir.ScheduleError as error:
    print("refused, which would be fine:", error)
