"""blockize: the guard of an imperfect split is copied into the new init block without its loops"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_blockize_undefined_variable():
    data = te.placeholder((1, 1, 1, 1), "float32", "data")
    out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
    func = te.create_prim_func([data, out])

    sch = s_tir.Schedule(func)
    try:
        _, i, _, j, *_ = sch.get_loops(sch.get_sblock("pool_max"))
        sch.vectorize(sch.split(j, [None, 2])[-1])
        sch.bind(sch.get_loops(sch.blockize(i))[-1], "blockIdx.x")
    except s_tir.ScheduleError:
        return  # refusing the step is a fix too

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})


if __name__ == "__main__":
    tvm.testing.main()
