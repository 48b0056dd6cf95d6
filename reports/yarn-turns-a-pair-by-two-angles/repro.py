"""RoPE with YaRN scaling is no rotation"""
import base64
import zlib
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm.position_embedding import llama_rope_with_position_map
from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu
func = llama_rope_with_position_map(10000.0, 1.0, 64, 1, 1, "float16", {"rope_type": "yarn", "factor": 4.0, "beta_fast": 32, "beta_slow": 1, "original_max_position_embeddings": 4096, "inv_theta_log_scale": 0.05428681023790647}, 64)
limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})
rules = [gpu.Matmul(), gpu.GEMV(), gpu.Reduction(), gpu.GeneralReduction(), gpu.Fallback()]
with target:
    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({"main": func})))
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
    tvm.runtime.tensor((whole_numbers(0, (1, 3, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor(np.array([9], "int32").reshape(1), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 64), np.inf, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 64), np.inf, "float16"), tvm.cuda()),
    tvm.runtime.tensor(np.full((1, 1, 64), np.inf, "float16"), tvm.cuda()),
]
tensors, scalars = iter(got), {"apply_rope": 1, "seq_len": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
want = unpack('eAEBgAB//y8/kTLrv+i4hTfhNyQ4nrKhOTmsV0C3PHy4pLj2vjE2JLlHvzI4a71OvdU0oj1sPVI9IT+cO706gjkGrvA+8D0ePbK8CjwNtNA1Vb8APF+8BLOFNhi7oDxxv4e4jTjmr1w9xz4Htdg9/rKbuWa3tDxau/q40T2hPS+9gDnfupC88v89bw==', "float16").astype(float)
slack = unpack('eAEBAAH//u0OOztKc6o6AMlGO1On3jphVMw6KzjPOpRp0joQp6o6KD/qOgKfmDo/BlM7XI4TOyTm1zpDa9o66303O+64wTogb+I6MYY8O8JI0zo2xB47+e4cO+bWtjpdOSI7O90eO944HTssKDo7zfgEOyQC/DobTOg65TmcOpIcNzuLHCc7sfwZO0wxEzuxsAg7TpSwOv2svjrbYj07hBkIO5QLDjttP6w6AVfEOnPaADsRGhI7ESY/Oxug2Dq6/tg6VPmfOi3QHTu/gzQ732O4OuuPJTv6JKw6x+XpOsNdyzqtWRM78OUCO13L3zqtKiU7CyQiO+sOGzs8LOg6Ihf+OqQPETvz5WbY', "float32")
out = got[2].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = unpack('eAEBgAB//9KtnbWmuRg9Cqd8pww8grpIO+O3rDT5tx4/TrwSNqqudj7oOcK3z77LMJ++Tr8yvcO7+TSKtlI8Ab4JqjA+f7V6Pk45fLx0PN+/GTPgPlg5Tbk2LApAo8BlPF++7TmMPeY55boDP567oj/ksWK2ODpcOcE7zz/fvj8+ADiBOAC80EA8jw==', "float16").astype(float)
slack = unpack('eAEBAAH//mLRmzqyFr06OJXqOq6RGTvlspM6seuTOoDbCDuRRvg6nloCO1hGzzriibU6Z/jPOpnvOTu69gw7UMDAOoWBnTqqfC875avuOrc7zjq9BTU7w1qjOoQBMjvA+Tw7Pz0bO6ovBjtN+Lc6137EOqYxDTslKSg7njaWOkATKzsLJLw6/bEvO+8M5ToH2g87g1IPO6EJRjvCkaw68Q42O2Ow5Tq3/eQ6LZqYOmtZSTt0alw7PWcOO1UNLjuY9+46b9ggOzeK7jr6e/461Es4O5cJBTtuNUI7e7ynOhc8wzpBrvM6ZeblOo4fBjt+DkU7KgY2O3IFLDsOLdA6KELYOqAYCDtxTWmV', "float32")
out = got[3].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = unpack('eAENzAENgzAQBdCTgAQcQFiWABttJUxCJVTCl4CESgCWLRCOu0qoBCQgYXsCXnFAglKPzn3jSk2h6EaNnCUwZqr9ntQrzbCXnRgSZXrigz5zkmxrcS3d8jAyGhzBBqHKr6cZDZaXoYq29Ci5NGn7nwM47nhjSa27Fwfmc7j0B8BePvY=', "float16").astype(float)
slack = 0
out = got[4].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
