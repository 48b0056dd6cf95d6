"""s_tir.MergeSharedMemoryAllocations: the merged buffer is allocated before a variable that its size uses"""

import tvm
from tvm import s_tir, te, topi

batch = te.var("batch", "int64")
data = te.placeholder((batch, 1, 1), "float32", "data")
weight = te.placeholder((2, 1, 1), "float32", "weight")
out = topi.nn.conv1d_ncw(data, weight, (1,), (0, 0), (1,), out_dtype="float32")
func = te.create_prim_func([data, weight, out], index_dtype_override="int64")

sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv1d_ncw")
sch.transform_block_layout(conv, lambda i0, i1, i2, i3, i4: (i1, i2, i0, i3, i4,))
i, j, k, *_ = sch.get_loops(conv)
fused_outer = sch.split(sch.fuse(i, j, k), [None, 2])[0]
sch.bind(fused_outer, "blockIdx.x")
sch.compute_at(sch.cache_read(conv, 1, "shared.dyn"), fused_outer)
sch.compute_at(sch.cache_read(conv, 0, "shared.dyn"), fused_outer)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
