"""tirx.VectorizeLoop: a vectorised loop of one iteration fails a check of its lanes"""

import tvm
import tvm.testing
from tvm import tirx
from tvm.script import tirx as T


def test_vectorize_loop_check_failed_lanes_n():
    @T.prim_func(s_tir=True)
    def main(data: T.Buffer((1, 1, 1, 1), "float32"), pool_max: T.Buffer((1, 1, 1, 1), "float32")):
        T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_90"}, host="llvm"), "tirx.noalias": True})
        data_1 = data.view(1)
        pool_max_1 = pool_max.view(1)
        with T.launch_thread("blockIdx.x", 1) as blockIdx_x:
            for u in T.vectorized(1):
                pool_max_1[0] = T.float32(-340282346638528859811704183484516925440.0)
                pool_max_1[0] = T.max(pool_max_1[0], data_1[0])

    mod = tvm.IRModule({"main": main})
    mod = tirx.transform.VectorizeLoop()(mod)


if __name__ == "__main__":
    tvm.testing.main()
