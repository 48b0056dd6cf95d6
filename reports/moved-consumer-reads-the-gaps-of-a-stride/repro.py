"""reverse_compute_at: under a loop whose turns each produce every other element, the moved consumer covers the …"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 4), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
bias = te.placeholder((1, 1, 1), "float32", "bias")
out = topi.add(out, bias)
func = te.create_prim_func([data, weight, bias, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv2d_nchw")
i, *_, j, _, _, k = sch.get_loops(conv)
j_outer, j_inner = sch.split(j, [None, 2])
sch.reorder(j_inner, i, k, j_outer)
sch.bind(i, "threadIdx.x")
sch.set_scope(conv, 0, "local")
sch.reverse_compute_at(sch.get_sblock("T_add"), i)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123, -101, -99], "float32").reshape(1, 1, 1, 4)]
arrays += [np.array([77], "float32").reshape(1, 1, 1, 1)]
arrays += [np.array([-10880], "float32").reshape(1, 1, 1)]
arrays += [np.full((1, 1, 1, 4), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-17348, -20351, -18657, -18503], "float32").reshape(1, 1, 1, 4)
np.testing.assert_allclose(got[3].numpy(), want, rtol=0, atol=0)
