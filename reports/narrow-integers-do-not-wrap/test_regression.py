"""CUDA codegen: does not wrap arithmetic on 8 and 16 bits"""

import numpy as np
import pytest
import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


@pytest.mark.skipif(not tvm.cuda().exist, reason="it needs a GPU")
def test_codegen_narrow_integers_not_wrapped():
    @T.prim_func(s_tir=True)
    def main(a: T.Buffer((1,), "uint8"), b: T.Buffer((1,), "uint8"), c: T.Buffer((1,), "uint8")):
        for i in range(1):
            with T.sblock("c"):
                v = T.axis.spatial(1, i)
                c[v] = T.min(a[v] + b[v], a[v])

    sch = s_tir.Schedule(main)
    sch.bind(sch.get_loops(sch.get_sblock("c"))[-1], "blockIdx.x")

    lib = tvm.compile(sch.mod, target="cuda")
    arrays = [np.array([57], "uint8").reshape(1)]
    arrays += [np.array([249], "uint8").reshape(1)]
    arrays += [np.full((1,), 91, "uint8")]
    got = [tvm.runtime.tensor(a, tvm.cuda()) for a in arrays]
    lib(*got)
    want = np.array([50], "uint8").reshape(1)
    np.testing.assert_allclose(got[2].numpy(), want, rtol=0, atol=0)


if __name__ == "__main__":
    tvm.testing.main()
