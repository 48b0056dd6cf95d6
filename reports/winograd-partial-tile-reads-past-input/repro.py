"""Unscheduled winograd_conv2d: the input is not padded to whole tiles"""
import numpy as np
import tvm
from tvm import s_tir, te
from tvm.topi.nn.conv2d import _conv2d_winograd_nchw_impl
data = te.placeholder((1, 1, 3, 3), "float32", "data")
weight = te.placeholder((1, 1, 3, 3), "float32", "weight")
out = _conv2d_winograd_nchw_impl(data, weight, 1, (0, 0, 0, 0), 1, "float32", tile_size=2)
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("B"))
sch.compute_inline(sch.get_sblock("G"))
sch.compute_inline(sch.get_sblock("A"))
data_pack = sch.get_sblock("data_pack")
input_tile = sch.get_sblock("input_tile")
i = sch.get_loops(data_pack)[0]
sch.compute_inline(sch.get_sblock("data_pad"))
j = sch.get_loops(sch.get_sblock("conv2d_winograd"))[0]
sch.bind(sch.get_loops(sch.get_sblock("bgemm"))[0], "blockIdx.x")
sch.bind(sch.get_loops(sch.get_sblock("kernel_pack"))[0], "blockIdx.x")
sch.bind(j, "blockIdx.x")
sch.bind(i, "blockIdx.x")
sch.compute_inline(input_tile)
sch.bind(sch.get_loops(sch.get_sblock("inverse"))[0], "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123, -101, -99, -65, -99, -27, 42, -109], "float32").reshape(1, 1, 3, 3)]
arrays += [np.array([77, 30, 99, 81, -69, -72, -2, 24, 58], "float32").reshape(1, 1, 3, 3)]
arrays += [np.full((1, 1, 1, 1), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-21823], "float32").reshape(1, 1, 1, 1)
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
