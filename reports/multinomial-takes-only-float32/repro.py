"""`R.multinomial_from_uniform` does not build for a GPU in float16 or bfloat16"""

import os
os.environ["TVM_BACKTRACE"] = "1"  # or TVMScript's parser hides its error

import tvm
from tvm import s_tir
from tvm.relax.backend.gpu_generic import gpu_multinomial_from_uniform

func = gpu_multinomial_from_uniform("float16", "float16")

sch = s_tir.Schedule(func)
