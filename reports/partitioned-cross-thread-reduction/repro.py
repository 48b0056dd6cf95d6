"""After loop_partition a reduction across threads is no longer recognised, so every thread updates …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 2, 3), "float32", "data")
out = topi.nn.pool2d(data, (2, 3), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
*_, i, j = sch.get_loops(sch.get_sblock("pool_max"))
fused_outer, fused_inner = sch.split(sch.fuse(i, j), [None, 2])
sch.bind(fused_inner, "threadIdx.x")
sch.loop_partition(fused_outer, [1, None])

lib = tvm.compile(sch.mod, target="cuda")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
arrays = [np.array([-14636999, -8872342, -3908328, -7620440, -13006486, -3432692], "float32").reshape(1, 1, 2,
        3)]
arrays += [np.full((1, 1, 1, 1), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-3432692], "float32").reshape(1, 1, 1, 1)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
