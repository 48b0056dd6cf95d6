"""dlight's float16 tensor-core tiles take 72 KiB of shared memory on every GPU from sm_70 on. The …"""

import numpy as np
import tvm
from tvm import s_tir, te, topi
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu
from tvm.support import nvcc

data = te.placeholder((128, 128), "float16", "data")
weight = te.placeholder((128, 128), "float16", "weight")
out = topi.nn.dense(data, weight, out_dtype="float16")
func = te.create_prim_func([data, weight, out])

limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))

@tvm.register_global_func("tvm_callback_cuda_compile", override=True)
def compile_for_target(code):
    return nvcc.compile_cuda(code, "cubin", "sm_75")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_75"})
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
rng = np.random.default_rng(0)
arrays = [rng.choice(np.r_[-4:0, 1:5], shape).astype("float16") for shape in [(128, 128), (128, 128)]]
arrays += [np.full((128, 128), np.nan, "float16")]
got, want = ([tvm.runtime.tensor(a, device) for a in arrays] for device in (tvm.cuda(), tvm.cpu()))
lib(*got)
tvm.compile(func, target="llvm")(*want)
np.testing.assert_allclose(got[2].numpy(), want[2].numpy(), rtol=0, atol=0)
