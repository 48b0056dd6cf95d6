"""The arithmetic analyser simplifies an index to another value (src/sym/iter_affine_map.cc), under fuse"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 2), "float32", "weight")
out = topi.nn.conv2d_transpose_nchw(data, weight, (1, 3), (0, 0, 0, 0), "float32", (0, 0))
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("data_pad"))
sch.compute_inline(sch.get_sblock("kernel_transform"))
data_dilate = sch.get_sblock("data_dilate")
sch.transform_layout(data_dilate, ("write", 0), lambda i0, i1, i2, i3: (i0, i1, i2, i3 // 4, i3 % 4,), pad_value=0.0)
*_, i, _, _, j, k = sch.get_loops(sch.get_sblock("compute"))
sch.reorder(j, k, i)
sch.set_scope(data_dilate, 0, "shared")
sch.compute_at(data_dilate, i)
shared = sch.cache_read(data_dilate, 0, "shared")
sch.compute_at(shared, k)
sch.fuse(sch.get_loops(shared)[-2], k)
sch.bind(sch.get_loops(shared)[0], "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84], "float32").reshape(1, 1, 1, 1)]
arrays += [np.array([77, 30], "float32").reshape(1, 1, 1, 2)]
arrays += [np.full((1, 1, 1, 2), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-6468, -2520], "float32").reshape(1, 1, 1, 2)
np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
