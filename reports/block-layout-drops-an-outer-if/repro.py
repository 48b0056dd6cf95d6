"""TVM's own float16 kernel latent_kv_append writes out of bounds on CUDA (transform_block_layout)"""
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._page_kernels import _kv_cache_transpose_append_mla
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu
func = _kv_cache_transpose_append_mla(64, "float16")
limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
got = [
    tvm.runtime.tensor((rng.integers(-128, 129, (2, 16, 64)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((rng.integers(-128, 129, (1, 64)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([-1], "int32").reshape(1), tvm.cuda()),
]
tensors, scalars = iter(got), {"ntoken": 1, "num_pages": 2}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "memcheck", "--report-api-errors", "no", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (0, 1):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not run")
    raise SystemExit(125)
