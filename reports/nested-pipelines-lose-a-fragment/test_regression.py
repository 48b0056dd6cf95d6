"""s_tir.InjectSoftwarePipeline: nested pipelines lose the shape of a wmma fragment"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T


def test_inject_software_pipeline_pipeline_loses_fragment():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((16, 16), "int8"), weight: T.Buffer((16, 16), "int8"), T_matmul_NT: T.Buffer((16, 16), "int32")):
        T.func_attr({"layout_free_buffers": [1], "target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        # with T.sblock("root"):
        for threadIdx_y in T.thread_binding(1, thread="threadIdx.y"):
            for threadIdx_x in T.thread_binding(32, thread="threadIdx.x"):
                with T.sblock(""):
                    T.reads(data[0:16, 0:16], weight[0:16, 0:16])
                    T.writes(T_matmul_NT[0:16, 0:32])
                    T_matmul_NT_shared_dyn = T.sblock_alloc_buffer((16, 16), "int32", scope="shared.dyn")
                    T_matmul_NT_shared_dyn_wmma_accumulator = T.sblock_alloc_buffer((16, 16), "int32", scope="wmma.accumulator")
                    with T.sblock("T_matmul_NT_o_init"):
                        T.reads()
                        T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                        with T.sblock("T_matmul_NT_init_o"):
                            T.reads()
                            T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                            T.tvm_fill_fragment(T_matmul_NT_shared_dyn_wmma_accumulator.data, 16, 16, 16, 0, T.float32(0.0))
                    for k_0_0 in T.serial(1, annotations={"software_pipeline_order": [0, 3, 1, 4, 5, 2, 6], "software_pipeline_stage": [0, 0, 0, 0, 0, 1, 1]}):
                        with T.sblock(""):
                            T.reads(data[0:16, 0:16], weight[0:16, 0:16], T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                            T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                            data_shared_dyn = T.sblock_alloc_buffer((16, 16), "int8", scope="shared.dyn")
                            weight_shared_dyn = T.sblock_alloc_buffer((16, 16), "int8", scope="shared.dyn")
                            data_shared_dyn_local = T.sblock_alloc_buffer((16, 16), "int8", scope="local")
                            weight_shared_dyn_local = T.sblock_alloc_buffer((16, 16), "int8", scope="local")
                            for ax0, ax1 in T.grid(16, 16):
                                with T.sblock(""):
                                    T.reads(data[ax0, ax1])
                                    T.writes(data_shared_dyn_local[ax0, ax1])
                                    data_shared_dyn_local[ax0, ax1] = data[ax0, ax1]
                            for ax0, ax1 in T.grid(16, 16):
                                with T.sblock("data_shared.dyn"):
                                    T.reads(data[ax0, ax1])
                                    T.writes(data_shared_dyn[ax0, ax1])
                                    data_shared_dyn[ax0, ax1] = data_shared_dyn_local[ax0, ax1]
                            for ax0, ax1 in T.grid(16, 16):
                                with T.sblock(""):
                                    T.reads(weight[ax0, ax1])
                                    T.writes(weight_shared_dyn_local[ax0, ax1])
                                    weight_shared_dyn_local[ax0, ax1] = weight[ax0, ax1]
                            for ax0, ax1 in T.grid(16, 16):
                                with T.sblock("weight_shared.dyn"):
                                    T.reads(weight[ax0, ax1])
                                    T.writes(weight_shared_dyn[ax0, ax1])
                                    weight_shared_dyn[ax0, ax1] = weight_shared_dyn_local[ax0, ax1]
                            for k_0_1 in T.serial(1, annotations={"software_pipeline_order": [0, 1, 2], "software_pipeline_stage": [0, 0, 1]}):
                                with T.sblock(""):
                                    T.reads(data_shared_dyn[0:16, 0:16], weight_shared_dyn[0:16, 0:16], T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                                    T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                                    data_shared_dyn_wmma_matrix_a = T.sblock_alloc_buffer((16, 16), "int8", scope="wmma.matrix_a")
                                    weight_shared_dyn_wmma_matrix_b = T.sblock_alloc_buffer((16, 16), "int8", scope="wmma.matrix_b")
                                    with T.sblock("data_shared.dyn_wmma.matrix_a_o"):
                                        T.reads(data_shared_dyn[0:16, 0:16])
                                        T.writes(data_shared_dyn_wmma_matrix_a[0:16, 0:16])
                                        T.tvm_load_matrix_sync(data_shared_dyn_wmma_matrix_a.data, 16, 16, 16, 0, T.tvm_access_ptr(T.type_annotation("int8"), data_shared_dyn.data, 0, 256, 1), 16, "row_major")
                                    with T.sblock("weight_shared.dyn_wmma.matrix_b_o"):
                                        T.reads(weight_shared_dyn[0:16, 0:16])
                                        T.writes(weight_shared_dyn_wmma_matrix_b[0:16, 0:16])
                                        T.tvm_load_matrix_sync(weight_shared_dyn_wmma_matrix_b.data, 16, 16, 16, 0, T.tvm_access_ptr(T.type_annotation("int8"), weight_shared_dyn.data, 0, 256, 1), 16, "col_major")
                                    with T.sblock("T_matmul_NT_o_update"):
                                        T.reads(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16], data_shared_dyn_wmma_matrix_a[0:16, 0:16], weight_shared_dyn_wmma_matrix_b[0:16, 0:16])
                                        T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                                        with T.sblock("T_matmul_NT_o"):
                                            T.reads(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16], data_shared_dyn_wmma_matrix_a[0:16, 0:16], weight_shared_dyn_wmma_matrix_b[0:16, 0:16])
                                            T.writes(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                                            T.tvm_mma_sync(T_matmul_NT_shared_dyn_wmma_accumulator.data, 0, data_shared_dyn_wmma_matrix_a.data, 0, weight_shared_dyn_wmma_matrix_b.data, 0, T_matmul_NT_shared_dyn_wmma_accumulator.data, 0)
                    with T.sblock("T_matmul_NT_shared.dyn_wmma.accumulator_o"):
                        T.reads(T_matmul_NT_shared_dyn_wmma_accumulator[0:16, 0:16])
                        T.writes(T_matmul_NT_shared_dyn[0:16, 0:16])
                        T.tvm_store_matrix_sync(T_matmul_NT_shared_dyn_wmma_accumulator.data, 16, 16, 16, 0, T.tvm_access_ptr(T.type_annotation("int32"), T_matmul_NT_shared_dyn.data, 0, 256, 2), 16, "row_major")
                    for ax0, ax1_0 in T.grid(16, 1):
                        with T.sblock("T_matmul_NT_shared.dyn"):
                            T.where(threadIdx_x < 16)
                            T.reads(T_matmul_NT_shared_dyn[ax0, threadIdx_x])
                            T.writes(T_matmul_NT[ax0, threadIdx_x])
                            T_matmul_NT[ax0, threadIdx_x] = T_matmul_NT_shared_dyn[ax0, threadIdx_x]

    mod = tvm.IRModule({"main": main})
    mod = s_tir.transform.InjectSoftwarePipeline()(mod)


if __name__ == "__main__":
    tvm.testing.main()
