"""`llama_rope` raises KeyError for plain RoPE"""

import os
os.environ["TVM_BACKTRACE"] = "1"  # or TVMScript's parser hides its error

import tvm
from tvm import s_tir
from tvm.relax.frontend import nn
from tvm.relax.frontend.nn.llm.position_embedding import llama_rope
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu

class Rope(nn.Module):
    def forward(self, qkv, total_seq_len):
        return llama_rope(qkv, total_seq_len, 10000.0, 1.0, 1, 1, {}, 64)

qkv = nn.spec.Tensor((1, 1, 3, 64), "float16")
func = Rope().export_tvm({"forward": {"qkv": qkv, "total_seq_len": int}})[0]["llama_rope"]

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))
