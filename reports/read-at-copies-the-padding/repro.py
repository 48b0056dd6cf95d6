"""read_at: the copy covers a region that reaches outside the tensor"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (2, 2), (1, 1), (1, 1), (1, 0, 0, 1), "max")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
i = sch.get_loops(sch.get_sblock("pool_max"))[0]
sch.bind(i, "blockIdx.x")
pad = sch.get_sblock("pad_temp")
sch.set_scope(pad, 0, "shared")
sch.compute_at(pad, i)
sch.read_at(i, pad, 0, "shared")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.integers(-16777216, 0, (1, 1, 1, 1)).astype("float32")]
arrays += [np.full((1, 1, 1, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
