"""OpenCL codegen: a shared.dyn buffer is declared as a private array, with no word of warning"""
import numpy as np
import tvm
from tvm import s_tir, te, topi
data = te.placeholder((1, 1, 1, 2), "float32", "data")
out = topi.nn.pool2d(data, (1, 1), (1, 1), (1, 1), (0, 0, 0, 0), "max")
func = te.create_prim_func([data, out])
sch = s_tir.Schedule(func)
pool = sch.get_sblock("pool_max")
i = sch.get_loops(pool)[-3]
sch.bind(i, "threadIdx.x")
shared = sch.cache_read(pool, 0, "shared.dyn")
sch.compute_at(shared, i)
sch.bind(sch.split(sch.get_loops(shared)[-1], [None, 2, 2])[1], "threadIdx.x")
lib = tvm.compile(sch.mod, target="opencl")
try:  # TVM's wheels have no OpenCL runtime, so its source goes to PyOpenCL
    import pyopencl as cl
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
except Exception as error:
    print("not tested: this needs PyOpenCL and an OpenCL device;", error)
    raise SystemExit(125)
program = cl.Program(queue.context, lib.mod.imports[0].inspect_source()).build()
def whole_numbers(stream, shape, low, high, one_in):  # SplitMix64
    bits = (np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64) + (stream << 32)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    bits ^= bits >> 31
    values = ((bits >> 32) % (high - low + (not low < 0 < high))).astype(int) + low
    return ((values + (low < 0 < high) * (values >= 0)) * (bits % 2**32 % one_in == 0)).reshape(shape)
got = [whole_numbers(0, (1, 1, 1, 2), -16777216, -1, 1).astype("float32")]
got += [np.full((1, 1, 1, 2), np.nan, "float32")]
buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in got]
program.main_kernel(queue, (2, 1, 1), (2, 1, 1), buffers[0], buffers[1])
for array, buffer in zip(got, buffers):
    cl.enqueue_copy(queue, array, buffer)
want = np.array([-14636999, -8872342], "float32").reshape(2).astype(float)
slack = 0
out = got[1].ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
