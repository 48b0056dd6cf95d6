"""meta_schedule.AutoBind: a ScheduleError escapes on an adaptive pool whose windows differ in size"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir import meta_schedule as ms

data = te.placeholder((1, 1, 1, 1), "float32", "data")
out = topi.nn.adaptive_pool(data, (2, 1), "max")
func = te.create_prim_func([data, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=772, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch
