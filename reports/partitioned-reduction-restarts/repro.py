"""loop_partition: every part of a reduction loop initialises the result again"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 4, 1), "float32", "data")
out = topi.nn.pool2d(data, (4, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
sch.loop_partition(sch.get_loops(sch.get_sblock("pool_max"))[-2], [3, None])
sch.bind(sch.get_loops(sch.get_sblock("pool_max_rv0_common"))[0], "blockIdx.x")

if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-14636999, -8872342, -3908328, -7620440], "float32").reshape(1, 1, 4, 1)]
arrays += [np.full((1, 1, 1, 1), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-3908328], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
