"""s_tir.ThreadSync: a barrier is put in a loop whose length differs from thread to thread"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 2, 2, 1), "float32", "data")
out = topi.nn.adaptive_pool(data, (5, 1), "avg")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
average = sch.get_sblock("adaptive_pool_avg")
pool = sch.get_sblock("adaptive_pool_sum_l1")
sch.set_scope(pool, 0, "shared")
i = sch.get_loops(average)[0]
sch.compute_at(pool, i, preserve_unit_loops=True)
sch.bind(sch.get_loops(pool)[-3], "threadIdx.x")
sch.bind(i, "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
import signal
signal.alarm(10)  # the kernel hangs
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], (1, 2, 2, 1)).astype("float32")]
arrays += [np.full((1, 2, 5, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=4.77e-07, atol=0)
signal.alarm(0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "synccheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
