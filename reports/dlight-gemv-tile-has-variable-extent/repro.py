"""dlight.gpu.GEMV: it takes a tile's variable extent for a constant"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu

data = te.placeholder((1, 1, 3, 7), "float32", "data")
weight = te.placeholder((1, 1, 1, 2), "float32", "weight")
out = topi.nn.depthwise_conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))
