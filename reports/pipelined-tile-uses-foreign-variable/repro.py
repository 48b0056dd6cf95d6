"""s_tir.CompactBufferAllocation: a tile's origin keeps a loop variable from inside the tile"""

import tvm
from tvm import s_tir, te, topi
from tvm.support import nvcc

data = te.placeholder((1, 8, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max", layout="NHWC")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i = sch.get_loops(pool)[1]
local = sch.cache_read(pool, 0, "local")
sch.compute_at(local, i, preserve_unit_loops=True)
j = sch.get_loops(local)[-3]
sch.transform_layout(local, ("write", 0), lambda i0, i1, i2, i3: (i0, i1 // 4, i1 % 4, i2, i3,))
sch.split(j, [None, 2])
sch.annotate(i, "software_pipeline_stage", [0, 1])
sch.annotate(i, "software_pipeline_order", [1, 0])
sch.bind(sch.get_loops(local)[0], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
