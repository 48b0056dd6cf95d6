"""cache_write: cache_index does not add its tables to the reads of the block that uses them"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 2), "float32", "data")
weight = te.placeholder((1, 1, 2, 1), "float32", "weight")
out = topi.nn.conv2d_nhwc(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
conv = sch.get_sblock("conv2d_nhwc")
local = sch.cache_write(conv, 0, "local")
copy, copy2 = sch.cache_index(conv, "global")
i = sch.get_loops(local)[0]
sch.compute_at(conv, i, preserve_unit_loops=True)
*_, j, _, _, k = sch.get_loops(conv)
l = sch.get_loops(copy)[-1]
sch.reverse_compute_at(sch.cache_write(copy, 0, "local"), l)
sch.vectorize(j)
sch.loop_partition(k, [1, None])
sch.bind(l, "blockIdx.x")
sch.compute_inline(copy2)
sch.bind(i, "blockIdx.x")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123], "float32").reshape(1, 1, 1, 2)]
arrays += [np.array([77, 30], "float32").reshape(1, 1, 2, 1)]
arrays += [np.full((1, 1, 1, 1), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-10158], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)
