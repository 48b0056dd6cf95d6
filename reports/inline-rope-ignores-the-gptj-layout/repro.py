"""Attention that applies RoPE itself is wrong for the scaling gptj"""
import base64
import zlib
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._decode_kernels import _attention_decode
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = _attention_decode(1, 1, 64, "float16", False, {"rope_type": "gptj"}, target)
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
    tvm.runtime.tensor((whole_numbers(0, (1, 1, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(1, (2, 2, 1, 16, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([0, 1], "int32").reshape(2), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([4], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([0], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.array([3], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 64), np.inf, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1), np.inf, "float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"B": 1, "batch_size": 1, "batch_size_plus_1": 2, "causal": 0, "kv_len": 4, "max_num_pages": 2, "nnz_pages": 1, "qo_len": 1, "rope_scale": 1.0, "rope_theta": 10000.0, "rotary_mode": 1, "sm_scale": 0.125, "total_len": 1, "total_tree_order_len": 1, "tree_size": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
want = unpack('eAEBgAB//zy5hDzZu365gLxKP7Q0FrzWNaquUqwwPbO6uqv6PW09pjwyPgW+Yj7iucE9CDwvP+w9QC8/qNQ9Ajt7PEU93busuUOyXDs0NLCwVL12t1y8KTa4vTY6Xpr9PgA2pLjyuwg9S7uNPswwTL2CLMW+MbqDtR6+4T15PvA9IT4yOeI8FhI7GQ==', "float16").astype(float)
slack = unpack('eAEBAAH//jz7UzwYlFs8vTRZPOd/VDwihVs8lKpmPEk3TjwO3Fk8A1lPPMEtSzzjl0o8zERePCfqVjyKeko8D21hPJc2XzxtG1w8yEliPPSWYTzWDGM8NkdVPDGJYDyxpFk85D1mPEk0YTxbU0s8PwtKPHDSYDzhhlc8Z25bPKWXXjymPFk89tpUPM+kTDxXO1g8uLdNPC3bSzxx0l48K/lQPITxWjykrE88VGNgPJLvVTwNkEk8m3ZlPJyDTzwVzFI8cWdZPM6iXTx8GFg8FbljPGXpSzzts1481qNKPBGZZDx+5FU8DgZPPKL7YTwLB2E8D2ljPIVEYTxtBmI8++dTPPgMXTz2XWRg', "float32")
out = got[7].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = np.array([5.10575247], "float32").reshape(1).astype(float)
slack = np.array([0.0122999838], "float32").reshape(1)
out = got[8].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
