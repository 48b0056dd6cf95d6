"""cache_inplace: the copies use the block's own axes outside the block"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_cache_inplace_undefined_variable():
    data = te.placeholder((1, 1, 1, 1), "float32", "data")
    out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
    func = te.create_prim_func([data, out])

    sch = s_tir.Schedule(func)
    try:
        pool = sch.get_sblock("pool_max")
        i, *_, j, _ = sch.get_loops(pool)
        sch.bind(i, "blockIdx.x")
        sch.decompose_reduction(pool, j)
        sch.cache_inplace(pool, 0, "local")
    except s_tir.ScheduleError:
        return  # refusing the step is a fix too

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})


if __name__ == "__main__":
    tvm.testing.main()
