"""s_tir.LowerThreadAllreduce: of two reductions into one buffer, only one gets its scratch memory, when …"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir import meta_schedule as ms

data = te.placeholder((1, 4, 8, 8), "float32", "data")
out = topi.nn.pool2d(data, (3, 3), (2, 2), (1, 1), (1, 1, 1, 1), "avg", count_include_pad=False)
func = te.create_prim_func([data, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=2, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
