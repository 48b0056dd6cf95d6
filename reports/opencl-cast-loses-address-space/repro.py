"""OpenCL codegen: a gather from merged shared memory does not compile"""

import tvm
from tvm import s_tir, te, topi

data = te.placeholder((1, 1, 2, 2), "float32", "data")
out = topi.nn.pool2d(data, (2, 2), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])

sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
*_, i, j, _ = sch.get_loops(pool)
sch.bind(j, "threadIdx.x")
sch.bind(i, "blockIdx.x")
sch.compute_at(sch.cache_read(pool, 0, "shared"), i)
sch.vectorize(sch.get_loops(sch.cache_read(pool, 0, "shared"))[-2])

with tvm.transform.PassContext(config={"tirx.merge_static_smem": True}):
    lib = tvm.compile(sch.mod, target="opencl")
try:  # TVM's wheels have no OpenCL runtime, so its source goes to PyOpenCL
    import pyopencl as cl
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
except Exception as error:
    print("not tested: this needs PyOpenCL and an OpenCL device;", error)
    raise SystemExit(125)
program = cl.Program(queue.context, lib.mod.imports[0].inspect_source()).build()
