"""decompose_reduction: the initialisation is hoisted above a loop that repeats the whole reduction"""
import numpy as np
import tvm
from tvm import s_tir, te
from tvm.topi.nn.conv2d import _conv2d_winograd_nchw_impl
data = te.placeholder((1, 1, 4, 4), "float32", "data")
weight = te.placeholder((1, 1, 3, 3), "float32", "weight")
out = _conv2d_winograd_nchw_impl(data, weight, 1, (0, 0, 0, 0), 1, "float32", tile_size=2)
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("input_tile"))
sch.compute_inline(sch.get_sblock("B"))
sch.compute_inline(sch.get_sblock("G"))
sch.compute_inline(sch.get_sblock("A"))
conv = sch.get_sblock("conv2d_winograd")
_, i, j, k, *_ = sch.get_loops(sch.get_sblock("inverse"))
sch.reorder(j, i)
sch.bind(j, "blockIdx.x")
bgemm = sch.get_sblock("bgemm")
sch.set_scope(bgemm, 0, "local")
sch.compute_at(bgemm, k)
pad = sch.get_sblock("data_pad")
sch.decompose_reduction(bgemm, i)
sch.bind(sch.get_loops(conv)[0], "blockIdx.x")
sch.compute_inline(pad)
sch.bind(sch.get_loops(sch.get_sblock("kernel_pack"))[0], "blockIdx.x")
sch.bind(sch.get_loops(sch.get_sblock("data_pack"))[0], "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123, -101, -99, -65, -99, -27, 42, -109, 44, 101, 30, -64, -72, -93, -78],
        "float32").reshape(1, 1, 4, 4)]
arrays += [np.array([77, 30, 99, 81, -69, -72, -2, 24, 58], "float32").reshape(1, 1, 3, 3)]
arrays += [np.full((1, 1, 2, 2), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-9515, -27406, -36779, -16452], "float32").reshape(1, 1, 2, 2)
np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)
