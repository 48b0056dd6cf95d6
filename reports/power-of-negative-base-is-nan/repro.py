"""CUDA codegen: a negative number to a whole power is NaN"""

import base64
import zlib

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(x: T.Buffer((T.int64(1), T.int64(1)), "float32"), T_power: T.Buffer((T.int64(1), T.int64(1)), "float32")):
    T.func_attr({"op_pattern": 0, "tirx.noalias": True})
    for ax0, ax1 in T.grid(T.int64(1), T.int64(1)):
        with T.sblock("T_power"):
            v_ax0, v_ax1 = T.axis.remap("SS", [ax0, ax1])
            T_power[v_ax0, v_ax1] = T.pow(x[v_ax0, v_ax1], T.float32(2.0))

sch = s_tir.Schedule(main)
sch.bind(sch.get_loops(sch.get_sblock("T_power"))[0], "blockIdx.x")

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
    tvm.runtime.tensor((whole_numbers(0, (1, 1), -4194286, 4194286, 1) / 2097143).astype("float32"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), np.nan, "float32"), tvm.cuda()),
]
lib(*got)
tvm.cuda().sync()
want = unpack('eAEL315oDwAEpgG/', "float32").astype(float)
slack = unpack('eAFjYEgwAwAA+gCX', "float32")
out = got[1].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
