"""s_tir.LoopPartition: a 64-bit loop variable is replaced by a 32-bit zero"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_loop_partition_index_widths_mixed():
    batch = te.var("batch", "int64")
    data = te.placeholder((batch, 1, 1, 1), "float32", "data")
    weight = te.placeholder((1, 1, 1, 2), "float32", "weight")
    out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 1, 0, 1), (1, 1), out_dtype="float32")
    func = te.create_prim_func([data, weight, out], index_dtype_override="int64")

    sch = s_tir.Schedule(func)
    sch.compute_inline(sch.get_sblock("pad_temp"))
    conv = sch.get_sblock("conv2d_nchw")
    i = sch.get_loops(sch.cache_write(conv, 0, "local"))[-1]
    sch.compute_at(conv, i)
    sch.annotate(i, "pragma_loop_partition_hint", 1)
    sch.bind(sch.get_loops(conv)[0], "blockIdx.x")

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})


if __name__ == "__main__":
    tvm.testing.main()
