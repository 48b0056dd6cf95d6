"""s_tir.InjectSoftwarePipeline: a pipelined accumulator is always zeroed in its first version"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
from tvm.s_tir.tensor_intrin import cuda  # registers the intrinsics
data = te.placeholder((32, 16), "float16", "data")
weight = te.placeholder((16, 16), "float16", "weight")
out = topi.nn.dense(data, weight, out_dtype="float16")
func = te.create_prim_func([data, weight, out])
sch = s_tir.Schedule(func)
*_, i, j, k = sch.get_loops(sch.get_sblock("T_matmul_NT"))
i_outer, i_inner = sch.split(i, [None, 16])
j_outer, j_inner = sch.split(j, [None, 16])
k_outer = sch.split(k, [None, 16])[0]
sch.reorder(j_outer, i_outer, k_outer, i_inner, j_inner)
block = sch.blockize(i_inner)
sch.bind(j_outer, "blockIdx.x")
wmma = sch.cache_write(block, 0, "wmma.accumulator")
sch.reverse_compute_at(wmma, i_outer)
sch.tensorize(sch.get_loops(wmma)[-2], "wmma_store_16x16x16_f16_global")
sch.compute_at(sch.cache_read(block, 0, "shared"), k_outer)
shared2 = sch.cache_read(block, 1, "shared")
sch.compute_at(shared2, k_outer)
sch.bind(sch.split(sch.get_loops(shared2)[-1], [None, 32])[-1], "threadIdx.x")
n = sch.get_loops(sch.cache_read(block, 0, "wmma.matrix_a"))[-2]
sch.tensorize(n, "wmma_load_16x16x16_f16_a_shared")
p = sch.get_loops(sch.cache_read(block, 1, "wmma.matrix_b"))[-2]
sch.tensorize(p, "wmma_load_16x16x16_f16_b_trans_shared")
sch.tensorize(sch.decompose_reduction(block, k_outer), "wmma_fill_16x16x16_f16")
sch.tensorize(block, "wmma_sync_16x16x16_f16f16f16_trans")
sch.annotate(i_outer, "software_pipeline_stage", [0, 0, 1])
sch.annotate(i_outer, "software_pipeline_order", [0, 1, 2])
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-11:0, 1:12], shape).astype("float16") for shape in [(32, 16), (16, 16)]]
arrays += [np.full((32, 16), np.nan, "float16")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=0, atol=0)
