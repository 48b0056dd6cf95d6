"""Negative float8 values are decoded wrongly for a GPU that lacks the type. The sign is shifted out …"""

import base64
import zlib

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(x: T.Buffer((1,), "float8_e4m3fn"), y: T.Buffer((1,), "float8_e4m3fn"), T_add: T.Buffer((1,), "float8_e4m3fn")):
    T.func_attr({"tirx.noalias": True})
    for ax0 in range(1):
        with T.sblock("T_add"):
            v_ax0 = T.axis.spatial(1, ax0)
            T_add[v_ax0] = x[v_ax0] + y[v_ax0]

sch = s_tir.Schedule(main)
sch.bind(sch.get_loops(sch.get_sblock("T_add"))[-1], "blockIdx.x")

lib = tvm.compile(sch.mod, target={"kind": "cuda", "arch": "sm_80", "max_num_threads": 1024, "max_shared_memory_per_block": 49152, "max_threads_per_block": 1024, "thread_warp_size": 32})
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
    tvm.runtime.tensor(whole_numbers(0, (1,), -9, 9, 1).astype("float8_e4m3fn"), tvm.cuda()),
    tvm.runtime.tensor(whole_numbers(1, (1,), -9, 9, 1).astype("float8_e4m3fn"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1,), np.nan, "float8_e4m3fn"), tvm.cuda()),
]
lib(*got)
tvm.cuda().sync()
want = unpack('eAE7BwAAzwDP', "float8_e4m3fn").astype(float)
slack = 0
out = got[2].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
