"""CUDA codegen: a float8 sum does not compile for a GPU that has the type"""

import tvm
import tvm.testing
from tvm import s_tir
from tvm.script import tirx as T
from tvm.support import nvcc


def test_codegen_float8_operator_missing():
    @T.prim_func(s_tir=True)
    def main(x: T.Buffer((1,), "float8_e4m3fn"), y: T.Buffer((1,), "float8_e4m3fn"), T_add: T.Buffer((1,), "float8_e4m3fn")):
        T.func_attr({"tirx.noalias": True})
        for ax0 in range(1):
            with T.sblock("T_add"):
                v_ax0 = T.axis.spatial(1, ax0)
                T_add[v_ax0] = x[v_ax0] + y[v_ax0]

    sch = s_tir.Schedule(main)
    sch.bind(sch.get_loops(sch.get_sblock("T_add"))[-1], "blockIdx.x")

    lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_90a"})
    nvcc.compile_cuda(lib.mod.imports[0].inspect_source(), "cubin", "sm_90a")


if __name__ == "__main__":
    tvm.testing.main()
