"""s_tir.MergeSharedMemoryAllocations: a buffer of at most 32 bits is given no offset"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

sch = s_tir.Schedule(func)
pad = sch.get_sblock("pad_temp")
conv = sch.get_sblock("conv2d_nchw")
i, *_, j, _ = sch.get_loops(conv)
sch.set_scope(pad, 0, "shared.dyn")
sch.compute_at(pad, i)
sch.compute_at(sch.cache_read(conv, 1, "shared.dyn"), j)
sch.bind(i, "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
