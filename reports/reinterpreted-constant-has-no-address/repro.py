"""Plain R.nn.max_pool2d of bfloat16 (1, 8, 8, 8) does not build for sm_75 (CUDA codegen)"""

import tvm
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.support import nvcc

@I.ir_module
class Module:
    @R.function
    def main(x0: R.Tensor((1, 8, 8, 8), "bfloat16")):
        with R.dataflow():
            y0 = R.nn.max_pool2d(x0, pool_size=(2, 2), strides=(2, 2))
            R.output(y0)
        return y0

lib = tvm.compile(Module, target=tvm.target.Target({"kind": "cuda", "arch": "sm_75"}))
try:  # with no GPU, tvm.compile only generates the source
    nvcc.compile_cuda(lib.mod.imports[0].imports[0].inspect_source(), "cubin", "sm_75")
except RuntimeError as error:
    print(error)
    raise SystemExit(1 if "compilation failed" in str(error) else 125)  # 125: no toolkit
