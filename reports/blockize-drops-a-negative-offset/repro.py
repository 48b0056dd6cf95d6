"""blockize: a block whose axis starts at -1 under a guard loses that offset"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 2, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (1, 0, 1, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv2d_nchw")
*_, i, _, j, _, k = sch.get_loops(conv)
i_outer, i_inner = sch.split(i, [None, 2])
sch.reorder(k, j, i_inner)
sch.bind(i_outer, "blockIdx.x")
sch.compute_at(sch.cache_read(conv, 0, "local"), k)
local2 = sch.cache_read(conv, 0, "local")
sch.compute_at(local2, j, preserve_unit_loops=True)
sch.blockize(sch.get_loops(local2)[-1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123], "float32").reshape(1, 1, 2, 1)]
arrays += [np.array([77], "float32").reshape(1, 1, 1, 1)]
arrays += [np.full((1, 1, 4, 1), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([0, -6468, -9471, 0], "float32").reshape(1, 1, 4, 1)
np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)
