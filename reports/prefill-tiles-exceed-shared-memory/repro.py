"""Prefill attention does not compile for wide heads in float32, such as DeepSeek's latent ones of 512 + 64"""

import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._prefill_kernels import _attention_prefill_mla
from tvm.target import Target
from tvm.support import nvcc

target = Target({"kind": "cuda", "arch": "sm_90"})
func = _attention_prefill_mla(1, 512, 64, "float32", False, target)

sch = s_tir.Schedule(func)

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90"})
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
