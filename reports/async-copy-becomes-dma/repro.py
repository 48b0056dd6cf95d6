"""s_tir.LowerAsyncDMA: an asynchronous copy is lowered to DMA calls, which CUDA does not have"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 2), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, _, _, j = sch.get_loops(pool)
sch.reorder(j, i)
shared = sch.cache_read(pool, 0, "shared")
sch.compute_at(shared, j)
sch.annotate(j, "software_pipeline_stage", [0, 2])
sch.annotate(j, "software_pipeline_order", [0, 1])
sch.annotate(j, "software_pipeline_async_stages", [0])
sch.bind(sch.get_loops(shared)[0], "blockIdx.x")

with tvm.transform.PassContext(config={"tirx.use_async_copy": True}):
    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
