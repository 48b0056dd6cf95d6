"""decompose_reduction: the initialisation is hoisted above the stage that produces its value"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
bias = te.placeholder((1, 1, 1), "float32", "bias")
out = topi.add(out, bias)
func = te.create_prim_func([data, weight, bias, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv2d_nchw")
sch.fuse_reduction_epilogue(conv, sch.get_sblock("T_add"))
_, i, j, *_, k, _ = sch.get_loops(conv)
sch.bind(i, "blockIdx.z")
sch.compute_at(sch.cache_read(conv, 0, "local"), k)
sch.decompose_reduction(conv, j)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84], "float32").reshape(1, 1, 1, 1)]
arrays += [np.array([77], "float32").reshape(1, 1, 1, 1)]
arrays += [np.array([-10880], "float32").reshape(1, 1, 1)]
arrays += [np.full((1, 1, 1, 1), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-17348], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[3].numpy(), want, rtol=0, atol=0)
