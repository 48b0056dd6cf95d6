"""s_tir.LowerCrossThreadReduction silently skips a reduction that is bound to threads, if its bindings are not …"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 2, 2, 2), "float32", "data")
out = topi.nn.pool2d(data, (2, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max", layout="NHWC")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
*_, i, j, k, _ = sch.get_loops(sch.get_sblock("pool_max"))
fused = sch.fuse(i, j)
sch.bind(k, "threadIdx.x")
sch.loop_partition(fused, [1, None])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-14636999, -8872342, -3908328, -7620440, -13006486, -3432692, -8217922, -8121542],
        "float32").reshape(1, 2, 2, 2)]
arrays += [np.full((1, 1, 2, 2), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-13006486, -3432692, -3908328, -7620440], "float32").reshape(1, 1, 2, 2)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
# A plain run need not show this fault, so it has not passed yet.
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
