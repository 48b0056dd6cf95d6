"""tirx.StorageRewrite: a shared stage is computed in the memory of its input, though each thread computes all …"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1), "float32", "data")
weight = te.placeholder((1,), "float32", "weight")
out = topi.nn.rms_norm(data, weight, axis=[2])
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("T_cast"))
sch.compute_inline(sch.get_sblock("T_cast_1"))
rsqrt = sch.get_sblock("rsqrt")
t_multiply_red = sch.get_sblock("T_multiply_red")
sch.set_scope(t_multiply_red, 0, "local")
i = sch.get_loops(rsqrt)[0]
sch.compute_at(t_multiply_red, i, preserve_unit_loops=True)
j_inner = sch.split(sch.get_loops(t_multiply_red)[-1], [None, 2])[-1]
sch.bind(j_inner, "threadIdx.x")
t_multiply = sch.get_sblock("T_multiply")
sch.set_scope(t_multiply, 0, "shared")
sch.compute_at(t_multiply, i)
shared = sch.cache_read(t_multiply, 0, "shared", consumer_blocks=[t_multiply])
sch.compute_at(shared, i)
sch.compute_inline(sch.get_sblock("T_rms_norm"))
sch.bind(sch.get_loops(sch.get_sblock("T_cast_2"))[0], "blockIdx.x")
sch.bind(i, "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-127:0, 1:128], (1, 1, 1)).astype("float32")]
arrays += [rng.choice(np.r_[-9:0, 1:10], (1,)).astype("float32")]
arrays += [np.full((1, 1, 1), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=9.54e-07, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
