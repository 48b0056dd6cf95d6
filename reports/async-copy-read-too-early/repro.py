"""tirx.RemoveNoOp deletes empty commit groups that a later wait counts"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
_, i, j, *_ = sch.get_loops(pool)
sch.compute_at(sch.cache_read(pool, 0, "shared"), j)
fused = sch.fuse(sch.split(i, [None, 3])[-1], j)
sch.annotate(fused, "software_pipeline_stage", [0, 3])
sch.annotate(fused, "software_pipeline_order", [1, 0])
sch.annotate(fused, "software_pipeline_async_stages", [0])
sch.bind(sch.get_loops(pool)[0], "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
with tvm.transform.PassContext(config={"tirx.use_async_copy": True}):
    lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-14636999], "float32").reshape(1, 1, 1, 1)]
arrays += [np.full((1, 1, 1, 1), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-14636999], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
