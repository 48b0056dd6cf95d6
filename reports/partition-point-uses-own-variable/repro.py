"""s_tir.LoopPartition: a loop is cut at a point that depends on its own variable"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 2), "float32", "data")
weight = te.placeholder((1, 1, 2, 1), "float32", "weight")
out = topi.nn.conv2d_nhwc(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv2d_nhwc")
_, i, _, j, *_, k = sch.get_loops(conv)
sch.reorder(k, i)
shared = sch.cache_read(conv, 1, "shared")
sch.compute_at(shared, i, preserve_unit_loops=True)
l_outer = sch.split(sch.get_loops(shared)[-2], [None, 10])[0]
shared2 = sch.cache_read(shared, 0, "shared")
sch.compute_at(shared2, l_outer, preserve_unit_loops=True)
*_, m, n, _ = sch.get_loops(shared2)
fused_outer_inner = sch.split(sch.split(sch.fuse(m, n), [None, 2])[0], [None, 2])[-1]
sch.annotate(fused_outer_inner, "pragma_loop_partition_hint", 1)
sch.bind(j, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
