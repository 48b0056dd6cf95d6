"""CUDA codegen: does not wrap arithmetic on 8 and 16 bits"""

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(a: T.Buffer((1,), "uint8"), b: T.Buffer((1,), "uint8"), c: T.Buffer((1,), "uint8")):
    for i in range(1):
        with T.sblock("c"):
            v = T.axis.spatial(1, i)
            c[v] = T.min(a[v] + b[v], a[v])

sch = s_tir.Schedule(main)
sch.bind(sch.get_loops(sch.get_sblock("c"))[-1], "blockIdx.x")

lib = tvm.compile(sch.mod, target="cuda")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
arrays = [np.array([57], "uint8").reshape(1)]
arrays += [np.array([249], "uint8").reshape(1)]
arrays += [np.full((1,), 91, "uint8")]
got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
lib(*got)
want = np.array([50], "uint8").reshape(1)
np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
