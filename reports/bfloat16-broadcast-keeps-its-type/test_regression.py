"""tirx.BF16StorageLegalize: a vector store of one bfloat16 value fails for a GPU that lacks the type"""

import tvm
import tvm.testing
from tvm import s_tir, te, topi


def test_bf16storage_legalize_dtype_mismatch_on_bufferstore_buffer_s_dtype_is():
    data = te.placeholder((1, 1, 1, 2), "bfloat16", "data")
    out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
    func = te.create_prim_func([data, out])

    sch = s_tir.Schedule(func)
    pool = sch.get_sblock("pool_max")
    sch.vectorize(sch.get_loops(pool)[-3])
    sch.bind(sch.get_loops(pool)[0], "blockIdx.x")

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_75"})


if __name__ == "__main__":
    tvm.testing.main()
