"""Decode attention never computes the last query heads of a large group"""
import base64
import zlib
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._decode_kernels import _attention_decode
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = _attention_decode(1, 71, 64, "float16", False, {}, target)
sch = s_tir.Schedule(func)
if not tvm.cuda().exist:
    print("not tested: this needs a GPU")
    raise SystemExit(125)
lib = tvm.compile(sch.mod, target="cuda")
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
    tvm.runtime.tensor((whole_numbers(0, (1, 71, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(1, (2, 2, 1, 16, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([1], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 71, 64), np.inf, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 71), np.inf, "float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"B": 1, "batch_size": 1, "batch_size_plus_1": 2, "causal": 0, "kv_len": 1, "max_num_pages": 2, "nnz_pages": 1, "qo_len": 1, "rope_scale": 1.0, "rope_theta": 10000.0, "rotary_mode": 0, "sm_scale": 0.125, "total_len": 1, "total_tree_order_len": 1, "tree_size": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
want = unpack('eAFTsGvYucFuwx4DmwZTBbuG3QtsDWwD9iTsStjBsI1hnYL1gh0KOxX2May9sI/BnGFtgP0Dyws2C6wn7D1g0mDHYN1gB9Qzqn8Ihh8AO4jSjg==', "float16").astype(float)
slack = unpack('eAF7bHbP6lhuitVjsw9AvAGIFwD5PED6HhBPAuJzQHwAiJcAcQNQzgGIRax6bs+wfGzWA2R7AHEEUO4eUGwCUOwLkK8CZhdKM1kfyy0Aym0B4ilAfAYoxwCkXwFxF5QetX80/EfTH73yHwD16eOE', "float32")
out = got[7].numpy().ravel()[14::18].astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = unpack('eAEBHAHj/r8AVEBnyCQ/DMWeP+bcA8Becfq/cHI+QIuhyr9aiq2/tjjHvxonOj6IbYRArc6YP1e7UcDfW1fAts/Kvi+hhb4WMyRAxu5dwOzZi7+v1V/A3DW1P6VA9T+SRB3Ag5gOwCOvWz/qAw5AcQKgPwZSUcBmqUm/ODExP+RhUb83g1zAtTqgPdHK+j8SgmnA6/IRPw03jT/ld7o+giEFQOXaBcDHHgdADzb4PriiKz8wohvA0hCNwEqKI0AV/rE+jiaFQL0pEr+CumK/jtS1v1TSq7+Nud+/1iqgPxq39794jBo/V65aQOxhPz6WIkq/N/1UvxI4SL++hlu/i5QlQDudb0CBiIO+xHoVwCrhVT8QzR8/YuU4QF/zID/fuzNApaaHjA==', "float32").astype(float)
slack = unpack('eAENkMsrhAEUxSPfRMmzNDZk8iqlbOiXYTU7KeculGJnipVs7ZVk9lP+gLG0mBKNZvKqGRQmJXnUpGlmZTPfgoXcxe0szr33d+6NDhnHt6L4ISI/IhsK9RmFutipiGpN1HNid9ZYeBfhoHEdM64uxXZeTLUZnaNGx6toHjOSX2KjIc4CY/1PpJ5Ev2v0UxR8dvFBzN2LxKNYGTHSp6LkzJcJY7kokr4nfyGOPEvwKzJehzfi4E7UWozxhPHWasx4z3zcWPOZrbL7zm33vJFvEXNW4Ds3S+4NGz3nYtW5J84ccN3zTBXPXZ00lvyG5yaj7F63/2G/15h2DbuMf906cw4=', "float32")
out = got[8].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
