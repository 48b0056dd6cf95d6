"""rfactor: partial results outside a split's guard are never initialised"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
partial = sch.rfactor(sch.split(sch.get_loops(pool)[-2], [None, 2])[-1], 0)
sch.bind(sch.get_loops(pool)[0], "blockIdx.x")
sch.bind(sch.get_loops(partial)[0], "blockIdx.x")

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-14636999], "float32").reshape(1, 1, 1, 1)]
arrays += [np.full((1, 1, 1, 1), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-14636999], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
