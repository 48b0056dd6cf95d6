"""The RoPE of a KV cache cannot be defined with the scaling longrope, which Phi-3 uses"""

import os
os.environ["TVM_BACKTRACE"] = "1"  # or TVMScript's parser hides its error

import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm.position_embedding import llama_rope_with_position_map
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu

func = llama_rope_with_position_map(10000.0, 1.0, 64, 1, 1, "float16", {"rope_type": "longrope", "original_max_position_embeddings": 8, "max_position_embeddings": 64}, 64)

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))
