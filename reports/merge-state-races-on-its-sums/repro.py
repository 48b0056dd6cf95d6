"""The merge of two attention results races on S"""
import base64
import zlib
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._decode_kernels import _merge_state_inplace
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = _merge_state_inplace(1, 256, "float16", target)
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
    tvm.runtime.tensor((whole_numbers(0, (1, 1, 256), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(1, (1, 1), -128, 128, 1) / 64).astype("float32"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(2, (1, 1, 256), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(3, (1, 1), -128, 128, 1) / 64).astype("float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"D": 256, "H": 1, "N": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
want = unpack('eAEBAAL//QSy9rvWvWG1BzfWvr09pLsAPLo5UjWePve4jDSptZo7dbSAtdO2870JsdAsKDzmNl4wqjXMOc+xRbFKuzA/WjSEv727gCcbOv42cDzGNOo4ObkJOZ6/0DxFqgO56SQlNoI7CTlku1MrPzPmu5C84T0nqzu3Qj2oONS6fzoavJy2DjvIuDgv7LwBMMsuOj0DOOO5d7rFPYWs5D98uek5ErUnPmg48zPvuR620r4fvuG9hbYqOHe6XbR6vDG7ODtquKeskzT/tgWqnj8vOMi7uzB1uGs1RTbste45e7Z8sx4+NDFbuBQ3frzpPDkgQbVCPYo2dD1eP7a6gzuBsXI4LTT6vUa0N7/dqpQ8tSwuuJ+uFrSUPJK8TLFDvKq3TLYcMQW9er49siG6PzkkPCq5l6tiqX48BzaxPNq7Wro0NPO4CikiLUA5eLm6ORatzzVzuaq5M7bGNbM+crsJPk2uG7tBOjkrDKd0N966bj2RMiK5Ba8rurE5ATvBvQI2qDAtuooySrFyspe5NTRouSI13DoGKWu4ETfvvAKyhLQFuCyzqby7Pqc+Mb40tvA2KbbKPam+aCKBOeM86DXhMvS7qD2+MuYwqrJvPrI9obQiuv4xdLFDuKi5QziAusg4fLzQPB6woLmCPk66K7xYuzgtoDkLuNe41bjOLOI3+DrwPnI7F5rxbQ==', "float16").astype(float)
slack = unpack('eAEdkmtME3YUxYtMfDCjKFKcwKaUqFvU1PHwnkqWOubCh1IZoEWQCaKUAU66KQUUSrMOkNFKh1KVhy0DhREgrIoldrACBRYMINpMHkKCMmGTwmjixtjjH7+e3HNzzr2/Ac8+ctdew5W5R5DkrkW1jYeWGQfujgzBkFUKQeB11H6fgsqSNeAtvkTkkQhcOrZEzk7rMT/4LeRpr0h/+k3s12/D7vJfsHzaRC+jNRQUVIV463Y8tjSS2p3NTqfBdbibevzMlDCiBmcLR9Do46CUqJUCretVNN/5nPijGeCJeZgKuY3xfg46jeGo0cSgUxcF52UXwVSIET/b80jaFYk/Yk5RR6cHuNFali0KS5mX4bXra2q2jpFUq4O3oAFnJDYEZqqIx93JulhgORGKTefz4b1bCX5uBbwDfLBtQxF+TRLhzHUDrWtuxfnfb5NtXxXx03+CtMuf3eMs7t/MQ8jQQ5S6FLO8roK4hZMsUzr+Ua9Eg+8EgpKFuPzGC3o/VoYHYg8spThwdPNT+CfYYOr2QoGBUFWTh7RCB9tbB1loMe78WMx05tusph3+f1NRDA9cu4LO/esiWHUIMDVdxeESI7X8dxAtW13xodkTE/xNEL4jA7Z7IbRykniL41jndZ+UHR/A3ugH4VwdasStaNt1jIoyVmM8x4KB1d4ot/RC4uws+FinQnuSlnXsoPZbB9GVOkdhWU9QoV+gRA1HkBr+FZnMDVhQqkkbDDQ8riCF7rfXmiq9AaKbZjLpDZCv2Ysre7bgQVkb5fa0ISx1Bhdv9ZOTQo7DobHY0VaJJ9XR8NyfT9k9F6jfqR7SSXd8E9GMbFsZ8r7Lxd5P7RRv/QTTq7KoYLaExuSxeOvEydesbVSXkEjixvhJYAwkg1/NxcDgBizWzCMoogQWySjcPrpBcTNF4BZdgKJdRc+ep9FW43vgeBSg36kXh54PkaFSAsMKPY2MZsK/9DPG1SX2k4ewFrrj6fEf6Oj6LExnDJHjCzPVLg5Q5JEkJOTYSZYdD59CF8Z7PtymM5lfCFm2Hzi8e3Di9NGesL8oxisACt0oWSRNUJYvoM/HjnDxJKLqudBIfRH8ygM1KcMsqx2K/DgaK03Ejdq7sM1uRN0zGxWcvQZN4ACS7j2it4Wt5HZxmCS+L6DKHUTS/DKNN8txzthLx707yNR9gDGWzHg8wLhWQvSlCMOmOkztNEJvqidOopT5ZqENzkFVWRXeNWkYz1qypkmRZQnAhEiM3rVirAjVkH/pPpxqKoRV8Ccm2S3/B4Syu8E=', "float32")
out = got[0].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = np.array([2.75149608], "float32").reshape(1).astype(float)
slack = np.array([0.00020032801], "float32").reshape(1)
out = got[1].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
# A plain run need not show this fault, so it has not passed yet.
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
