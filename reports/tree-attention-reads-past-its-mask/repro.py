"""Tree attention reads past the end of its mask"""
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm.tree_attn import tree_attn
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = tree_attn(1, 1, 64, "float16", {}, target)
sch = s_tir.Schedule(func)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
got = [
    tvm.runtime.tensor((rng.integers(-128, 129, (1, 1, 64)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor((rng.integers(-128, 129, (1, 1, 64)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((rng.integers(-128, 129, (1, 1, 64)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(1, 2), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 64), np.nan, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), np.nan, "float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"B": 1, "batch_size": 1, "batch_size_plus_1": 2, "causal": 0, "kv_len": 1, "max_num_pages": 2, "nnz_pages": 1, "qo_len": 1, "rope_scale": 1.0, "rope_theta": 10000.0, "rotary_mode": 0, "sm_scale": 0.125, "total_len": 1, "total_tree_order_len": 1, "tree_size": 1}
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
