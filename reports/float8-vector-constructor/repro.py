"""CUDA codegen: a broadcast of eight float32 does not compile, when MetaSchedule tunes it"""

import tvm
from tvm import s_tir, te, topi
from tvm.s_tir import meta_schedule as ms
from tvm.support import nvcc

data = te.placeholder((1, 8, 8, 8), "float16", "data")
weight = te.placeholder((8, 8, 1, 1), "float16", "weight")
out = topi.nn.conv2d_nchw(data, weight, (2, 2), (0, 0, 0, 0), (1, 1), out_dtype="float16")
func = te.create_prim_func([data, weight, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
parts = {"sch_rules": "cuda", "postprocs": "cuda", "mutator_probs": "cuda"}
space = ms.space_generator.PostOrderApply(**parts)
search = {"space_generator": space, "search_strategy": "replay-trace"}
task = ms.TuneContext(func, target=target, rand_state=8, num_threads=1, **search)
task.pre_tuning(max_trials=1, num_trials_per_iter=1)
sch = task.generate_measure_candidates()[0].sch

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
