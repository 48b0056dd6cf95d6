"""Unscheduled tvmscript: Relax's GPU cumsum races on shared memory"""

from __future__ import annotations  # a size in a shape is no number until TVM parses the function

import base64
import zlib

import shutil
import subprocess
import sys

import numpy as np
import tvm
from tvm import s_tir
from typing import TypeVar
from tvm.script import tirx as T

m = TypeVar("m")
n = TypeVar("n")
@T.prim_func(s_tir=True)
def main(A: T.Buffer((m, n), "float32"), Out: T.Buffer((m, n), "float32")):
    Tmp = T.alloc_buffer((m, n))
    total_rounds: T.let[T.int64] = T.Cast("int64", n > T.int64(256)) + T.Cast("int64", n > T.int64(131072)) + T.Cast("int64", n > T.int64(67108864)) + T.Cast("int64", n > T.int64(34359738368)) + T.Cast("int64", n > T.int64(17592186044416)) + T.Cast("int64", n > T.int64(9007199254740992)) + T.Cast("int64", n > T.int64(4611686018427387904))
    for by in T.thread_binding(m, thread="blockIdx.y"):
        for bx in T.thread_binding((n + T.int64(511)) // T.int64(512), thread="blockIdx.x"):
            with T.sblock(""):
                local_buf = T.sblock_alloc_buffer((4,), scope="local")
                shared_buf = T.sblock_alloc_buffer((T.int64(512),), scope="shared")
                for ty in T.thread_binding(T.int64(4), thread="threadIdx.y"):
                    for tx in T.thread_binding(T.int64(32), thread="threadIdx.x"):
                        tx_idx: T.let[T.int64] = bx * T.int64(512) + ty * T.int64(128) + tx * T.int64(4)
                        for i in T.vectorized(T.int64(4)):
                            local_buf[i] = T.if_then_else(tx_idx + i < n, T.Cast("float32", A[by, tx_idx + i]), T.Cast("float32", 0))
                        for i in T.unroll(T.int64(1), T.int64(4)):
                            local_buf[i] = local_buf[i] + local_buf[i - T.int64(1)]
                        for i in T.vectorized(T.int64(4)):
                            shared_buf[ty * T.int64(128) + tx * T.int64(4) + i] = local_buf[i]
                        for i in T.unroll(T.int64(5)):
                            for j in T.vectorized(T.int64(4)):
                                idx: T.let[T.int64] = ty * T.int64(128) + tx * T.int64(4)
                                if tx >= T.int64(1) << i:
                                    shared_buf[idx + j] = shared_buf[idx + j] + shared_buf[idx - (T.int64(1) << i) * T.int64(4) + T.int64(4) - T.int64(1)]
                        for i in T.unroll(T.int64(1), T.int64(4)):
                            for j in T.vectorized(T.int64(4)):
                                if ty == T.int64(0):
                                    idx: T.let[T.int64] = i * T.int64(128) + tx * T.int64(4)
                                    shared_buf[idx + j] = shared_buf[idx + j] + shared_buf[i * T.int64(128) - T.int64(1)]
                        for i in T.vectorized(T.int64(4)):
                            idx: T.let[T.int64] = ty * T.int64(128) + tx * T.int64(4) + i
                            if bx * T.int64(512) + idx < n:
                                Out[by, bx * T.int64(512) + idx] = shared_buf[idx]
                        if tx == T.int64(0) and ty == T.int64(0):
                            for i in T.vectorized(T.int64(4)):
                                Tmp[by, bx] = shared_buf[T.int64(511)]
    for i in range(total_rounds):
        shift: T.let[T.int64] = T.min(T.max(T.int64(9) * (i + T.int64(1)), T.int64(0)), T.int64(63))
        block_shift: T.let[T.int64] = T.min(shift + T.int64(9), T.int64(63))
        cur_len: T.let[T.int64] = (n - T.int64(1) >> shift) + T.int64(1)
        num_blocks: T.let[T.int64] = (n - T.int64(1) >> block_shift) + T.int64(1)
        for by in T.thread_binding(m, thread="blockIdx.y"):
            for bx in T.thread_binding(num_blocks, thread="blockIdx.x"):
                with T.sblock(""):
                    local_buf = T.sblock_alloc_buffer((4,), scope="local")
                    shared_buf = T.sblock_alloc_buffer((T.int64(512),), scope="shared")
                    for ty in T.thread_binding(T.int64(4), thread="threadIdx.y"):
                        for tx in T.thread_binding(T.int64(32), thread="threadIdx.x"):
                            tx_idx: T.let[T.int64] = bx * T.int64(512) + ty * T.int64(128) + tx * T.int64(4)
                            for i_1 in T.vectorized(T.int64(4)):
                                local_buf[i_1] = T.if_then_else(tx_idx + i_1 < cur_len, T.Cast("float32", Tmp[by, i * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + tx_idx + i_1]), T.Cast("float32", 0))
                            for i_1 in T.unroll(T.int64(1), T.int64(4)):
                                local_buf[i_1] = local_buf[i_1] + local_buf[i_1 - T.int64(1)]
                            for i_1 in T.vectorized(T.int64(4)):
                                shared_buf[ty * T.int64(128) + tx * T.int64(4) + i_1] = local_buf[i_1]
                            for i_1 in T.unroll(T.int64(5)):
                                for j in T.vectorized(T.int64(4)):
                                    idx: T.let[T.int64] = ty * T.int64(128) + tx * T.int64(4)
                                    if tx >= T.int64(1) << i_1:
                                        shared_buf[idx + j] = shared_buf[idx + j] + shared_buf[idx - (T.int64(1) << i_1) * T.int64(4) + T.int64(4) - T.int64(1)]
                            for i_1 in T.unroll(T.int64(1), T.int64(4)):
                                for j in T.vectorized(T.int64(4)):
                                    if ty == T.int64(0):
                                        idx: T.let[T.int64] = i_1 * T.int64(128) + tx * T.int64(4)
                                        shared_buf[idx + j] = shared_buf[idx + j] + shared_buf[i_1 * T.int64(128) - T.int64(1)]
                            for i_1 in T.vectorized(T.int64(4)):
                                idx: T.let[T.int64] = ty * T.int64(128) + tx * T.int64(4) + i_1
                                if bx * T.int64(512) + idx < cur_len:
                                    Tmp[by, i * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + bx * T.int64(512) + idx] = shared_buf[idx]
                            if tx == T.int64(0) and ty == T.int64(0):
                                for i_1 in T.vectorized(T.int64(4)):
                                    Tmp[by, (i + T.int64(1)) * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + bx] = shared_buf[T.int64(511)]
    reverse_rounds: T.let[T.int64] = T.max(total_rounds - T.int64(1), T.int64(0))
    for i in range(reverse_rounds):
        real_idx: T.let[T.int64] = reverse_rounds - T.int64(1) - i
        shift: T.let[T.int64] = T.min(T.max(T.int64(9) * (real_idx + T.int64(1)), T.int64(0)), T.int64(63))
        block_shift: T.let[T.int64] = T.min(shift + T.int64(9), T.int64(63))
        cur_len: T.let[T.int64] = (n - T.int64(1) >> shift) + T.int64(1)
        num_blocks: T.let[T.int64] = (n - T.int64(1) >> block_shift) + T.int64(1)
        for by in T.thread_binding(m, thread="blockIdx.y"):
            for bx in T.thread_binding(num_blocks, thread="blockIdx.x"):
                for ty in T.thread_binding(T.int64(4), thread="threadIdx.y"):
                    for tx in T.thread_binding(T.int64(32), thread="threadIdx.x"):
                        for i_1 in range(T.int64(4)):
                            idx: T.let[T.int64] = bx * T.int64(512) + ty * T.int64(128) + i_1 * T.int64(32) + tx
                            if idx < cur_len:
                                Tmp[by, real_idx * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + idx] = Tmp[by, real_idx * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + idx] + T.if_then_else(bx > T.int64(0), Tmp[by, (real_idx + T.int64(1)) * ((n + T.int64(512) - T.int64(1)) // T.int64(512)) + bx - T.int64(1)], T.float32(0.0))
    for by in T.thread_binding(m, thread="blockIdx.y"):
        for bx in T.thread_binding((n + T.int64(511)) // T.int64(512), thread="blockIdx.x"):
            for ty in T.thread_binding(T.int64(4), thread="threadIdx.y"):
                for tx in T.thread_binding(T.int64(32), thread="threadIdx.x"):
                    for i in range(T.int64(4)):
                        idx: T.let[T.int64] = bx * T.int64(512) + ty * T.int64(128) + i * T.int64(32) + tx
                        if idx < n:
                            Out[by, idx] = Out[by, idx] + T.if_then_else(bx > T.int64(0), Tmp[by, bx - T.int64(1)], T.float32(0.0))

sch = s_tir.Schedule(main)

lib = tvm.compile(sch.mod, target="cuda")
print("offending line:", *[x for x in lib.mod.imports[0].inspect_source().split("\n") if "float4 v__1 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (" in x][:1])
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
    tvm.runtime.tensor(whole_numbers(0, (1, 1), -9, 9, 1).astype("float32"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), np.nan, "float32"), tvm.cuda()),
]
lib(*got)
tvm.cuda().sync()
want = unpack('eAFjYGiwBwABQwDA', "float32").astype(float)
slack = 0
out = got[1].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"

if "--sanitized" not in sys.argv:  # a plain run need not show this fault
    tool = ["compute-sanitizer", "--tool", "racecheck", "--error-exitcode", "1"]
    status = shutil.which(tool[0]) and subprocess.call([*tool, sys.executable, __file__, "--sanitized"])
    if status in (1,):
        raise SystemExit(status)
    print("not tested: a plain run passes, and compute-sanitizer did not show it either")
    raise SystemExit(125)
