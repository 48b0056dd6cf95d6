"""s_tir.ThreadSync: the only barrier between a write and a read is inside a loop that may not run"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((3, 1, 2, 2), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
conv = sch.get_sblock("conv2d_nchw")
copy = sch.cache_read(conv, 0, "global")
i, j, k, l, *_ = sch.get_loops(conv)
fused_inner = sch.split(sch.fuse(i, j, k, l), [None, 3])[-1]
sch.bind(fused_inner, "threadIdx.x")
sch.set_scope(copy, 0, "shared")
sch.compute_at(copy, fused_inner)
m = sch.get_loops(copy)[-3]
pad = sch.get_sblock("pad_temp")
sch.set_scope(pad, 0, "shared")
sch.compute_at(pad, m)
sch.bind(sch.split(sch.get_loops(pad)[-1], [None, 3])[-1], "threadIdx.x")
sch.annotate(m, "software_pipeline_stage", [0, 1])
sch.annotate(m, "software_pipeline_order", [0, 1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], shape).astype("float32") for shape in [(3, 1, 2, 2), (1, 1, 1, 1)]]
arrays += [np.full((3, 1, 2, 2), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
