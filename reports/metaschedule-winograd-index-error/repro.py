"""meta_schedule.CrossThreadReduction raises IndexError on a Winograd convolution"""

import tvm
from tvm import s_tir, te
from tvm.topi.nn.conv2d import _conv2d_winograd_nchw_impl
from tvm.s_tir import meta_schedule as ms

data = te.placeholder((1, 1, 3, 3), "float32", "data")
weight = te.placeholder((2, 1, 3, 3), "float32", "weight")
out = _conv2d_winograd_nchw_impl(data, weight, 1, (0, 0, 0, 0), 1, "float32", tile_size=2)
func = te.create_prim_func([data, weight, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=116, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch
