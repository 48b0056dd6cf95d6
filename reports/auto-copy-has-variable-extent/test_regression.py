"""s_tir.LowerAutoCopy: it takes the extent of a copy for a constant"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_lower_auto_copy_cannot_treat_type_as_type():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((1, 1, 2, 2), "float32"), pool_max: T.Buffer((1, 1, 2, 2), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        # with T.sblock("root"):
        for ax0, ax1 in T.grid(1, 1):
            for threadIdx_x in T.thread_binding(4, thread="threadIdx.x"):
                for ax2_ax3_fused_1 in range(1):
                    with T.sblock(""):
                        T.reads(data[ax0, ax1, ax2_ax3_fused_1 // 2:ax2_ax3_fused_1 // 2 + (ax2_ax3_fused_1 % 2 + 2), 0:2])
                        T.writes(pool_max[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2, (threadIdx_x + ax2_ax3_fused_1) % 2])
                        data_shared = T.sblock_alloc_buffer((1, 1, 2, 2), scope="shared")
                        with T.sblock("data_shared"):
                            T.reads(data[ax0, ax1, ax2_ax3_fused_1 // 2:ax2_ax3_fused_1 // 2 + (ax2_ax3_fused_1 % 2 + 2), 0:2])
                            T.writes(data_shared[ax0, ax1, ax2_ax3_fused_1 // 2:ax2_ax3_fused_1 // 2 + (ax2_ax3_fused_1 % 2 + 2), 0:2])
                            T.sblock_attr({"auto_copy": True})
                            for ax0_1, ax1_1, ax2, ax3 in T.grid(1, 1, ax2_ax3_fused_1 % 2 + 2, 2):
                                data_shared[ax0 + ax0_1, ax1 + ax1_1, ax2_ax3_fused_1 // 2 + ax2, ax3] = data[ax0 + ax0_1, ax1 + ax1_1, ax2_ax3_fused_1 // 2 + ax2, ax3]
                        for rv0, rv1 in T.grid(1, 1):
                            with T.sblock("pool_max"):
                                T.reads(data_shared[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2 + rv0, (threadIdx_x + ax2_ax3_fused_1) % 2 + rv1])
                                T.writes(pool_max[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2, (threadIdx_x + ax2_ax3_fused_1) % 2])
                                T.sblock_attr({"schedule_rule": "meta_schedule.pool_max"})
                                if rv0 == 0 and rv1 == 0:
                                    pool_max[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2, (threadIdx_x + ax2_ax3_fused_1) % 2] = T.float32(-340282346638528859811704183484516925440.0)
                                pool_max[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2, (threadIdx_x + ax2_ax3_fused_1) % 2] = T.max(pool_max[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2, (threadIdx_x + ax2_ax3_fused_1) % 2], data_shared[ax0, ax1, (threadIdx_x + ax2_ax3_fused_1) // 2 + rv0, (threadIdx_x + ax2_ax3_fused_1) % 2 + rv1])

    mod = tvm.IRModule({"main": main})
    mod = s_tir.transform.LowerAutoCopy()(mod)


if __name__ == "__main__":
    tvm.testing.main()
