"""rfactor: the block that sums the partial results loses the guard of an imperfect split"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 2), "float32", "data")
weight = te.placeholder((3, 2), "float32", "weight")
out = topi.nn.dense(data, weight, out_dtype="float32")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
dense = sch.get_sblock("T_matmul_NT")
_, j, k = sch.get_loops(dense)
sch.split(j, [None, 2])
partial = sch.rfactor(k, 0)
sch.bind(sch.get_loops(dense)[0], "blockIdx.x")
sch.bind(sch.get_loops(partial)[0], "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], shape).astype("float32") for shape in [(1, 2), (3, 2)]]
arrays += [np.full((1, 3), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
