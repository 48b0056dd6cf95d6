"""loop_partition: the blocks that it adds declare no reads or writes"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 2, 3), "float32", "data")
out = topi.nn.pool2d(data, (2, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, j, k, l, m, n = sch.get_loops(pool)
sch.reorder(k, i, m, n, j, l)
sch.bind(k, "blockIdx.x")
sch.compute_at(sch.cache_read(pool, 0, "shared"), m)
sch.annotate(m, "software_pipeline_stage", [0, 1])
sch.annotate(m, "software_pipeline_order", [0, 1])
sch.loop_partition(l, [1, None])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([-14636999, -8872342, -3908328, -7620440, -13006486, -3432692], "float32").reshape(1, 1, 2,
        3)]
arrays += [np.full((1, 1, 1, 3), np.inf, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([-7620440, -8872342, -3432692], "float32").reshape(1, 1, 1, 3)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
