"""NVRTC 13.0 computes a shared index in 8 unsigned bits"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 10), "float32", "data")
weight = te.placeholder((1, 1, 1, 5), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 2), out_dtype="float32")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
conv = sch.get_sblock("conv2d_nchw")
pad = sch.get_sblock("pad_temp")
sch.transform_layout(pad, ("write", 0), lambda i0, i1, i2, i3: (i0, i1, i2, i3 // 3, i3 % 3,), pad_value=0.0)
i, j, *_, k = sch.get_loops(conv)
sch.reorder(k, j)
sch.bind(i, "blockIdx.x")
sch.set_scope(pad, 0, "shared")
sch.compute_at(pad, k)
*_, l, m = sch.get_loops(pad)
sch.fuse(l, m)
sch.annotate(k, "software_pipeline_stage", [0, 2])
sch.annotate(k, "software_pipeline_order", [0, 1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], shape).astype("float32") for shape in [(1, 1, 1, 10), (1, 1, 1, 5)]]
arrays += [np.full((1, 1, 1, 2), np.nan, "float32")]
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
