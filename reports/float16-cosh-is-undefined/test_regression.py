"""CUDA codegen: a float16 cosh does not compile"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T
from tvm.support import nvcc


def test_codegen_half_function_missing():
    @T.prim_func(s_tir=True)
    def main(x: T.Buffer((1,), "float16"), compute: T.Buffer((1,), "float16")):
        T.func_attr({"tirx.noalias": True})
        for i0 in range(1):
            with T.sblock("compute"):
                v_i0 = T.axis.spatial(1, i0)
                compute[v_i0] = T.cosh(x[v_i0])

    sch = s_tir.Schedule(main)
    sch.bind(sch.get_loops(sch.get_sblock("compute"))[-1], "blockIdx.x")

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90a"})
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90a")


if __name__ == "__main__":
    tvm.testing.main()
