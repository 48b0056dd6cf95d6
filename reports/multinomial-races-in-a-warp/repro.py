"""The running sum of `gpu_multinomial_from_uniform` races on shared memory"""
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.backend.gpu_generic import gpu_multinomial_from_uniform
func = gpu_multinomial_from_uniform("float32", "float32")
sch = s_tir.Schedule(func)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
got = [
    tvm.runtime.tensor(np.array([0.484375, 0.515625], "float32").reshape(1, 2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0.20703125], "float32").reshape(1, 1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int64").reshape(1, 1), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), 91, "int64"), tvm.cuda()),
]
tensors, scalars = iter(got), {"batch_size": 1, "n": 1, "vocab_size": 2}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
# A plain run need not show this fault, so it has not passed yet.
import shutil, subprocess, sys
if "--sanitized" not in sys.argv:
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (1,):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not show it either")
    raise SystemExit(125)
