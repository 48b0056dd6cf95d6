"""MetaSchedule fetches bfloat16 in vectors of 3, which the code generator refuses"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir import meta_schedule as ms

data = te.placeholder((1, 12, 12, 12), "bfloat16", "data")
weight = te.placeholder((12, 12, 3, 3), "bfloat16", "weight")
out = topi.nn.conv2d_nchw(data, weight, (1, 1), (1, 1, 1, 1), (1, 1), out_dtype="bfloat16")
func = te.create_prim_func([data, weight, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=3, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
