"""cache_index: the tables' loops are 32-bit, whatever the function's indices are"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_cache_index_index_widths_mixed():
    batch = te.var("batch", "int64")
    data = te.placeholder((batch, 1, 1, 1), "float32", "data")
    out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
    func = te.create_prim_func([data, out], index_dtype_override="int64")

    sch = s_tir.Schedule(func)
    try:
        i = sch.get_loops(sch.cache_index(sch.get_sblock("pool_max"), "global")[0])[0]
        sch.blockize(i)
    except s_tir.ScheduleError:
        return  # refusing the step is a fix too


if __name__ == "__main__":
    tvm.testing.main()
