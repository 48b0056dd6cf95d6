"""Decode attention cannot be launched for narrow heads"""
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._decode_kernels import _attention_decode
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = _attention_decode(1, 1, 16, "float16", False, {}, target)
sch = s_tir.Schedule(func)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
rng = np.random.default_rng(0)
got = [
    tvm.runtime.tensor((rng.integers(-128, 129, (1, 1, 16)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((rng.integers(-128, 129, (2, 2, 1, 16, 16)) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([1], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 16), np.nan, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), np.nan, "float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"B": 1, "batch_size": 1, "batch_size_plus_1": 2, "causal": 0, "kv_len": 1, "max_num_pages": 2, "nnz_pages": 1, "qo_len": 1, "rope_scale": 1.0, "rope_theta": 10000.0, "rotary_mode": 0, "sm_scale": 0.25, "total_len": 1, "total_tree_order_len": 1, "tree_size": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
