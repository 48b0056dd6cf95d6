"""s_tir.InsertHoistIfThenElse: a consumer's guard is hoisted over its wait for an asynchronous copy"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((2, 2, 2, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max", layout="NHWC")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i, j, _, k, *_ = sch.get_loops(pool)
sch.reorder(k, j, i)
local = sch.cache_read(pool, 0, "local")
sch.compute_at(local, j, preserve_unit_loops=True)
*_, l, m, _ = sch.get_loops(local)
sch.split(l, [None, 2])
sch.compute_at(sch.cache_read(local, 0, "shared"), m)
sch.annotate(m, "software_pipeline_stage", [0, 3])
sch.annotate(m, "software_pipeline_order", [1, 0])
sch.annotate(m, "software_pipeline_async_stages", [0])
sch.bind(k, "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
with tvm.transform.PassContext(config={"tirx.use_async_copy": True}):
    lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.integers(-16777216, 0, (2, 2, 2, 1)).astype("float32")]
arrays += [np.full((2, 2, 2, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
