"""Unscheduled tvmscript: all threads of TOPI's GPU scan share its local variables"""

import base64
import zlib

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(data_buf: T.Buffer((1, 8), "float32", align=8), output_buf: T.Buffer((1, 8), "float32", align=8)):
    T.func_attr({"tirx.noalias": True})
    with T.sblock("exclusive_scan"):
        if T.bool(False):
            blockIdx_x = T.launch_thread("blockIdx.x", 1)
            if blockIdx_x < 1:
                T.evaluate(0)
        else:
            with T.launch_thread("threadIdx.x", 1024) as threadIdx_x:
                blockIdx_x = T.launch_thread("blockIdx.x", 1)
                if threadIdx_x < 8:
                    output_buf[(blockIdx_x * 8 + threadIdx_x) // 8, (blockIdx_x * 8 + threadIdx_x) % 8] = data_buf[(blockIdx_x * 8 + threadIdx_x) // 8, (blockIdx_x * 8 + threadIdx_x) % 8]
            for v in range(3):
                buffer: T.int32
                buffer_1: T.int32
                buffer_2: T.int32
                with T.launch_thread("threadIdx.x", 1024) as threadIdx_x:
                    blockIdx_x = T.launch_thread("blockIdx.x", (8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v)))
                    buffer = (2 << v) * (blockIdx_x % ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 1024 + threadIdx_x)
                    if buffer < 8:
                        buffer_1 = buffer + (2 << v) // 2
                        buffer_2 = T.min(buffer + (2 << v), 8)
                        if buffer_1 < 8:
                            output_buf[(blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_2 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_2 - 1) % 8] = output_buf[(blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_2 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_2 - 1) % 8] + output_buf[(blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_1 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << v) - 1)) // (1024 * (2 << v))) * 8 + buffer_1 - 1) % 8]
            with T.launch_thread("blockIdx.x", 1) as blockIdx_x:
                if blockIdx_x < 1:
                    output_buf[((blockIdx_x + 1) * 8 - 1) // 8, ((blockIdx_x + 1) * 8 - 1) % 8] = T.float32(0.0)
            for v in range(3):
                buffer: T.int32
                buffer_1: T.int32
                buffer_2: T.int32
                buffer_3: T.float32
                with T.launch_thread("threadIdx.x", 1024) as threadIdx_x:
                    blockIdx_x = T.launch_thread("blockIdx.x", (8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1)))
                    buffer = (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) * (blockIdx_x % ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 1024 + threadIdx_x)
                    if buffer < 8:
                        buffer_1 = buffer + (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) // 2
                        buffer_2 = T.min(buffer + (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1), 8)
                        if buffer_1 < 8:
                            buffer_3 = output_buf[(blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_1 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_1 - 1) % 8]
                            output_buf[(blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_1 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_1 - 1) % 8] = output_buf[(blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) % 8]
                            output_buf[(blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) % 8] = output_buf[(blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) // 8, (blockIdx_x // ((8 + (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1) - 1)) // (1024 * (2 << T.Cast("int32", T.ceil(T.log2(T.float64(8.0)))) - v - 1))) * 8 + buffer_2 - 1) % 8] + buffer_3

sch = s_tir.Schedule(main)

lib = tvm.compile(sch.mod, target="cuda")
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)

def whole_numbers(stream, shape, low, high, one_in):  # SplitMix64
    bits = (np.arange(1, np.prod(shape, dtype=int) + 1, dtype=np.uint64) + (stream << 32)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    bits ^= bits >> 31
    values = ((bits >> 32) % (high - low + (not low < 0 < high))).astype(int) + low
    return ((values + (low < 0 < high) * (values >= 0)) * (bits % 2**32 % one_in == 0)).reshape(shape)

def unpack(text, dtype):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)

got = [
    tvm.runtime.tensor(whole_numbers(0, (1, 8), -9, 9, 1).astype("float32"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 8), np.nan, "float32"), tvm.cuda()),
]
lib(*got)
tvm.cuda().sync()
want = unpack('eAFjYACBBnsGhgcODAwCjgwMBkDMAGQ3ALGCIwA+JgQD', "float32").astype(float)
slack = 0
out = got[1].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
