"""TVM's own float32 kernel tree_attention does not build on CUDA (tirx.CommonSubexprElim)"""

import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm.tree_attn import tree_attn
from tvm.target import Target

target = Target({"kind": "cuda", "arch": "sm_90"})
func = tree_attn(1, 1, 16, "float32", {}, target)

sch = s_tir.Schedule(func)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
