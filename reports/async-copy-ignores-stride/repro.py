"""s_tir.InjectPTXAsyncCopy: a strided vector load becomes one contiguous cp.async"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 2, 2), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, _, j, _ = sch.get_loops(pool)
sch.bind(i, "threadIdx.x")
shared = sch.cache_read(pool, 0, "shared")
sch.compute_at(shared, j, preserve_unit_loops=True)
sch.vectorize(sch.get_loops(shared)[-2])
sch.annotate(j, "software_pipeline_stage", [0, 1])
sch.annotate(j, "software_pipeline_order", [0, 1])
sch.annotate(j, "software_pipeline_async_stages", [0])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
with tvm.transform.PassContext(config={"tirx.use_async_copy": True}):
    lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.integers(-16777216, 0, (1, 1, 2, 2)).astype("float32")]
arrays += [np.full((1, 1, 2, 2), np.nan, "float32")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[1].numpy(), want[1].numpy(), rtol=0, atol=0)
