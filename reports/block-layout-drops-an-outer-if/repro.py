"""transform_block_layout: drops an `if` between a block and its loops"""

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(a: T.Buffer((8,), "float32"), b: T.Buffer((8,), "float32")):
    for i in range(8):
        with T.sblock("zero"):
            v = T.axis.spatial(8, i)
            b[v] = T.float32(0.0)
    for i in range(8):
        if a[i] < T.float32(0.0):
            with T.sblock("keep"):
                v = T.axis.spatial(8, i)
                b[v] = a[v]

sch = s_tir.Schedule(main)
keep = sch.get_sblock("keep")
sch.transform_block_layout(keep, lambda v: (v,))
sch.bind(sch.get_loops(sch.get_sblock("zero"))[-1], "blockIdx.x")
sch.bind(sch.get_loops(keep)[-1], "blockIdx.x")

lib = tvm.compile(sch.mod, target="cuda")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
arrays = [np.array([1, 6, 2, 2, -9, 2, 6, -5], "float32").reshape(8)]
arrays += [np.full((8,), np.nan, "float32")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([0, 0, 0, 0, -9, 0, 0, -5], "float32").reshape(8)
np.testing.assert_allclose(got[1].numpy(), want, rtol=0, atol=0)
