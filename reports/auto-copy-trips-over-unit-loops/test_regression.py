"""s_tir.LowerAutoCopy: it fails on a copy out of shared memory that has a loop of one iteration"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_lower_auto_copy_map_key_missing():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((1, 1, 2, 1), "float32"), pool_max: T.Buffer((1, 1, 2, 1), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        # with T.sblock("root"):
        for blockIdx_x in T.thread_binding(1, thread="blockIdx.x"):
            with T.sblock(""):
                T.reads(data[blockIdx_x, 0, 0:2, 0])
                T.writes(pool_max[blockIdx_x, 0, 0:2, 0])
                pool_max_shared = T.sblock_alloc_buffer((1, 1, 2, 1), scope="shared")
                for ax1, ax2, ax3, rv0, rv1 in T.grid(1, 2, 1, 1, 1):
                    with T.sblock("pool_max"):
                        T.reads(data[blockIdx_x, ax1, ax2 + rv0, ax3 + rv1])
                        T.writes(pool_max_shared[blockIdx_x, ax1, ax2, ax3])
                        T.sblock_attr({"schedule_rule": "meta_schedule.pool_max"})
                        if rv0 == 0 and rv1 == 0:
                            pool_max_shared[blockIdx_x, ax1, ax2, ax3] = T.float32(-340282346638528859811704183484516925440.0)
                        pool_max_shared[blockIdx_x, ax1, ax2, ax3] = T.max(pool_max_shared[blockIdx_x, ax1, ax2, ax3], data[blockIdx_x, ax1, ax2 + rv0, ax3 + rv1])
                with T.sblock("pool_max_shared"):
                    T.reads(pool_max_shared[blockIdx_x, 0, 0:2, 0])
                    T.writes(pool_max[blockIdx_x, 0, 0:2, 0])
                    T.sblock_attr({"auto_copy": True})
                    for ax0, ax1, ax2, ax3 in T.grid(1, 1, 2, 1):
                        pool_max[blockIdx_x + ax0, ax1, ax2, ax3] = pool_max_shared[blockIdx_x + ax0, ax1, ax2, ax3]

    mod = tvm.IRModule({"main": main})
    mod = s_tir.transform.LowerAutoCopy()(mod)


if __name__ == "__main__":
    tvm.testing.main()
