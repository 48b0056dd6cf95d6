"""s_tir.LowerAutoCopy: it drops the cast in a copy out of shared memory"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_lower_auto_copy_dtype_mismatch_on_bufferstore_buffer_s_dtype():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((1, 1, 1, 1), "float32"), pool_max: T.Buffer((1, 1, 1, 1), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(1, 1):
            for blockIdx_x in T.thread_binding(1, thread="blockIdx.x"):
                with T.sblock(""):
                    T.reads(data[0, 0, T.Add(0, 0), T.Add(0, 0)])
                    T.writes(pool_max[ax0, ax1, blockIdx_x, 0])
                    pool_max_local = T.sblock_alloc_buffer((1, 1, 1, 1), scope="local")
                    pool_max_shared = T.sblock_alloc_buffer((1, 1, 1, 1), "float64", scope="shared")
                    with T.sblock("pool_max"):
                        T.reads(data[0, 0, T.Add(0, 0), T.Add(0, 0)])
                        T.writes(pool_max_local[0, 0, 0, 0])
                        T.sblock_attr({"schedule_rule": "meta_schedule.pool_max"})
                        if T.EQ(0, 0) and T.EQ(0, 0):
                            pool_max_local[0, 0, 0, 0] = T.float32(-340282346638528859811704183484516925440.0)
                        pool_max_local[0, 0, 0, 0] = T.max(pool_max_local[0, 0, 0, 0], data[0, 0, T.Add(0, 0), T.Add(0, 0)])
                    for ax3 in range(1):
                        with T.sblock("pool_max_local"):
                            T.reads(pool_max_local[ax0, ax1, blockIdx_x, ax3])
                            T.writes(pool_max_shared[ax0, ax1, blockIdx_x, ax3])
                            pool_max_shared[ax0, ax1, blockIdx_x, ax3] = T.Cast("float64", pool_max_local[ax0, ax1, blockIdx_x, ax3])
                    with T.sblock("pool_max_shared"):
                        T.reads(pool_max_shared[ax0, ax1, blockIdx_x, 0])
                        T.writes(pool_max[ax0, ax1, blockIdx_x, 0])
                        T.sblock_attr({"auto_copy": True})
                        for ax0_1, ax1_1, ax2, ax3 in T.grid(1, 1, 1, 1):
                            pool_max[ax0 + ax0_1, ax1 + ax1_1, blockIdx_x + ax2, ax3] = T.Cast("float32", pool_max_shared[ax0 + ax0_1, ax1 + ax1_1, blockIdx_x + ax2, ax3])

    mod = tvm.IRModule({"main": main})
    mod = s_tir.transform.LowerAutoCopy()(mod)


if __name__ == "__main__":
    tvm.testing.main()
