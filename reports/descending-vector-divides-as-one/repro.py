"""The arithmetic analyser takes the quotients of a descending vector to be equal …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 4, 1), "float32", "data")
out = topi.nn.pool2d(data, (2, 1), (1, 1), (2, 1), (1, 0, 1, 0), "avg", count_include_pad=False)
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
sch.compute_inline(sch.get_sblock("pad_temp"))
average = sch.get_sblock("pool_avg")
sch.vectorize(sch.split(sch.get_loops(average)[-2], [None, 2])[-1])
sch.bind(sch.get_loops(sch.get_sblock("pool_sum"))[0], "blockIdx.x")
sch.bind(sch.get_loops(average)[0], "blockIdx.x")

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-84, -123, -101, -99], "float32").reshape(1, 1, 4, 1)]
arrays += [np.full((1, 1, 4, 1), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-123, -92.5, -111, -101], "float32").reshape(1, 1, 4, 1)
np.testing.assert_allclose(got[1].numpy(), want, rtol=4.77e-07, atol=0)
