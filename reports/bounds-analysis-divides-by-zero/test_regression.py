"""s_tir.PlanAndUpdateBufferAllocationLocation: the analysis of bounds takes a positive divisor for zero"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_plan_and_update_buffer_allocation_location_check_failed_divisor_is():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((2, 1, 1, 8), "float32"), pool_max: T.Buffer((2, 1, 1, 8), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        # with T.sblock("root"):
        data_shared = T.sblock_alloc_buffer((2, 1, 1, 8), scope="shared")
        data_shared_1 = T.sblock_alloc_buffer((2, 1, 1, 8), scope="shared")
        for ax0_ax1_ax2_ax3_fused_0 in T.thread_binding(2, thread="threadIdx.x"):
            for ax0_ax1_ax2_ax3_fused_1 in range(8):
                for ax0_ax1_ax2_ax3_fused_0_1 in range(ax0_ax1_ax2_ax3_fused_1 + 1):
                    for ax0_ax1_ax2_ax3_fused in range((T.max(ax0_ax1_ax2_ax3_fused_0_1 * 2 // (ax0_ax1_ax2_ax3_fused_1 + 1), (ax0_ax1_ax2_ax3_fused_0_1 * 2 + 1) // (ax0_ax1_ax2_ax3_fused_1 + 1)) + 1 - T.min(ax0_ax1_ax2_ax3_fused_0_1 * 2 // (ax0_ax1_ax2_ax3_fused_1 + 1), (ax0_ax1_ax2_ax3_fused_0_1 * 2 + 1) // (ax0_ax1_ax2_ax3_fused_1 + 1))) * (ax0_ax1_ax2_ax3_fused_1 * 2 + 1)):
                        with T.sblock("data_shared"):
                            v0 = T.axis.spatial(2, T.min(ax0_ax1_ax2_ax3_fused_0_1 * 2 // (ax0_ax1_ax2_ax3_fused_1 + 1), (ax0_ax1_ax2_ax3_fused_0_1 * 2 + 1) // (ax0_ax1_ax2_ax3_fused_1 + 1)) + ax0_ax1_ax2_ax3_fused // (ax0_ax1_ax2_ax3_fused_1 * 2 + 1))
                            v1 = T.axis.spatial(1, 0)
                            v2 = T.axis.spatial(1, 0)
                            v3 = T.axis.spatial(8, 0 - ax0_ax1_ax2_ax3_fused_1 + ax0_ax1_ax2_ax3_fused % (ax0_ax1_ax2_ax3_fused_1 * 2 + 1))
                            T.where(T.min(ax0_ax1_ax2_ax3_fused_0_1 * 2 // (ax0_ax1_ax2_ax3_fused_1 + 1), (ax0_ax1_ax2_ax3_fused_0_1 * 2 + 1) // (ax0_ax1_ax2_ax3_fused_1 + 1)) + ax0_ax1_ax2_ax3_fused // (ax0_ax1_ax2_ax3_fused_1 * 2 + 1) < 2 and 0 <= ax0_ax1_ax2_ax3_fused % (ax0_ax1_ax2_ax3_fused_1 * 2 + 1) - ax0_ax1_ax2_ax3_fused_1 and ax0_ax1_ax2_ax3_fused % (ax0_ax1_ax2_ax3_fused_1 * 2 + 1) - ax0_ax1_ax2_ax3_fused_1 < 8)
                            T.reads(data[v0, v1, v2, v3])
                            T.writes(data_shared_1[v0, v1, v2, v3])
                            data_shared_1[v0, v1, v2, v3] = data[v0, v1, v2, v3]
                    for ax0_ax1_ax2_ax3_fused_1_1 in range(2):
                        with T.sblock("data_shared"):
                            v0 = T.axis.spatial(2, (ax0_ax1_ax2_ax3_fused_0_1 * 2 + ax0_ax1_ax2_ax3_fused_1_1) // (ax0_ax1_ax2_ax3_fused_1 + 1))
                            v1 = T.axis.spatial(1, 0)
                            v2 = T.axis.spatial(1, 0)
                            v3 = T.axis.spatial(8, (ax0_ax1_ax2_ax3_fused_0_1 * 2 + ax0_ax1_ax2_ax3_fused_1_1) % (ax0_ax1_ax2_ax3_fused_1 + 1))
                            T.reads(data_shared_1[v0, v1, v2, v3])
                            T.writes(data_shared[v0, v1, v2, v3])
                            data_shared[v0, v1, v2, v3] = data_shared_1[v0, v1, v2, v3]
                for rv0, rv1 in T.grid(1, 1):
                    with T.sblock("pool_max"):
                        v_ax0 = T.axis.spatial(2, (ax0_ax1_ax2_ax3_fused_0 * 8 + ax0_ax1_ax2_ax3_fused_1) // 8)
                        v_ax1 = T.axis.spatial(1, 0)
                        v_ax2 = T.axis.spatial(1, 0)
                        v_ax3 = T.axis.spatial(8, (ax0_ax1_ax2_ax3_fused_0 * 8 + ax0_ax1_ax2_ax3_fused_1) % 8)
                        v_rv0, v_rv1 = T.axis.remap("RR", [rv0, rv1])
                        T.reads(data_shared[v_ax0, v_ax1, v_ax2 + v_rv0, v_ax3 + v_rv1])
                        T.writes(pool_max[v_ax0, v_ax1, v_ax2, v_ax3])
                        T.sblock_attr({"schedule_rule": "meta_schedule.pool_max"})
                        if v_rv0 == 0 and v_rv1 == 0:
                            pool_max[v_ax0, v_ax1, v_ax2, v_ax3] = T.float32(-340282346638528859811704183484516925440.0)
                        pool_max[v_ax0, v_ax1, v_ax2, v_ax3] = T.max(pool_max[v_ax0, v_ax1, v_ax2, v_ax3], data_shared[v_ax0, v_ax1, v_ax2 + v_rv0, v_ax3 + v_rv1])

    mod = tvm.IRModule({"main": main})
    mod = s_tir.transform.PlanAndUpdateBufferAllocationLocation()(mod)


if __name__ == "__main__":
    tvm.testing.main()
