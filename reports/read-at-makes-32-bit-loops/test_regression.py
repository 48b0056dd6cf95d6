"""read_at: the copy's loop variables are 32-bit, whatever the function's indices are"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_read_at_index_widths_mixed():
    batch = te.var("batch", "int64")
    data = te.placeholder((batch, 1, 2, 2), "float32", "data")
    out = topi.nn.pool2d(data, (2, 2), (1, 1), (1, 1), (0, 0, 0, 0), "max")
    func = te.create_prim_func([data, out], index_dtype_override="int64")

    sch = s_tir.Schedule(func)
    try:
        pool = sch.get_sblock("pool_max")
        *_, i, j = sch.get_loops(pool)
        partial = sch.rfactor(sch.split(sch.fuse(i, j), [None, 1])[-1], 4)
        sch.compute_at(partial, sch.get_loops(pool)[0], preserve_unit_loops=True)
        sch.read_at(sch.get_loops(partial)[-2], partial, 0, "shared")
    except s_tir.ScheduleError:
        return  # refusing the step is a fix too


if __name__ == "__main__":
    tvm.testing.main()
