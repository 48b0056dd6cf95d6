"""meta_schedule.MultiLevelTiling: its trace for a dynamic loop cannot be replayed"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir import meta_schedule as ms

batch = te.var("batch", "int64")
data = te.placeholder((batch, 1, 1, 1), "float32", "data")
weight = te.placeholder((1, 1, 1, 1), "float32", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (0, 0, 0, 0), (1, 1), out_dtype="float32")
func = te.create_prim_func([data, weight, out], index_dtype_override="int64")

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=3322, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch
