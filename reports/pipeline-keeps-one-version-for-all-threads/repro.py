"""s_tir.InjectSoftwarePipeline: a pipelined shared tile is not double-buffered where threads read each other's …"""
import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T
@T.prim_func(s_tir=True)
def main(a: T.Buffer((2, 4), "float32"), b: T.Buffer((2, 4), "float32")):
    for i, j in T.grid(2, 4):
        with T.sblock("flip"):
            vi, vj = T.axis.remap("SS", [i, j])
            b[vi, vj] = a[vi, 3 - vj]
sch = s_tir.Schedule(main)
flip = sch.get_sblock("flip")
i, j = sch.get_loops(flip)
sch.reorder(j, i)
sch.bind(j, "threadIdx.x")
shared = sch.cache_read(flip, 0, "shared")
sch.compute_at(shared, i, preserve_unit_loops=True)
sch.bind(sch.get_loops(shared)[-1], "threadIdx.x")
sch.annotate(i, "software_pipeline_stage", [0, 1])
sch.annotate(i, "software_pipeline_order", [0, 1])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
arrays = [np.array([1, 6, 2, 2, -9, 2, 6, -5], "float32").reshape(2, 4)]
arrays += [np.full((2, 4), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([2, 2, 6, 1, -5, 6, 2, -9], "float32").reshape(2, 4)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
