"""The merge of two attention results leaves the last heads unmerged"""
import base64
import zlib
import numpy as np
import tvm
from tvm import s_tir
from tvm.relax.frontend.nn.llm._decode_kernels import _merge_state_inplace
from tvm.target import Target
target = Target({"kind": "cuda", "arch": "sm_90"})
func = _merge_state_inplace(71, 64, "float16", target)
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
    tvm.runtime.tensor((whole_numbers(1, (1, 71), -128, 128, 1) / 64).astype("float32"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(2, (1, 71, 64), -128, 128, 1) / 64).astype("float16"), tvm.cuda()),
    tvm.runtime.tensor((whole_numbers(3, (1, 71), -128, 128, 1) / 64).astype("float32"), tvm.cuda()),
]
tensors, scalars = iter(got), {"D": 64, "H": 71, "N": 1}
lib(*[scalars[each.name] if each.name in scalars else next(tensors) for each in func.params])
tvm.cuda().sync()
want = unpack('eAEB+AEH/nW0gCc/My08SqVWtxM4YbTjNIc6iTd5NIU0EzAZu00xwzyTPsY8Y6k/uHa8BDsUvbE40jZiuBoucbBGORs6FDMmujm1Qrkoux491LmTPCw9pTjEvfa6ID5cuEG4azwhqr860LyIN4E9NLi2KCU/cTZVvKK2bzygsTk/lLyxuIw8WzyVPL0yGjYZPfO5Lzd4vO80/rBRvFg6Cz9gPmW8UzBdPia8ELcduuc54jmvvH44NLittO46LTm6uT68ubMhPCU5RDoOMrg9RTidtKu1yb2QPKUthKoDuS24HLn7PeY807HlPKAqnDj9N3c0xzz9vH+z3biGuAO11DezN267zbn1vTU6BbzcNHS0rTfmoy48sb0ZLpM4WbddPDg78TaeOvw3zDTjt4g2HLi5PsE6ST6cO3+2A7YysSu0oKolPUS+UzZBupM68bmevqk6170SPR6mlrwfvfQ1rr2msjG5bDtVvfu56zflOXS6fzSCs4++y7qrr3Y+NzcgPMkztzwCNBE3ijSBtY82zTjMvFW6bjy3tD00Zrc7u4axrrWpORC4TDchv9Y9lLztu0E8FjoiOSM2QTyZvRO51TZLtiixwjgkvTw5r7fktV840zvQPgS4t67wulC9drSltyAwnr8/O12/Gz/RvXk8SL2/rwq3YLloOV84PLBhvGUP6l8=', "float16").astype(float)
slack = unpack('eAENxX0wFgYcwHFqxZir0ahDMplsheS031cvdpFYqU23inRx7I7a09RdslzmZS55Kb0MjadVHjz1nJ6yiqXHrLdbjqeWuWHysqnpQbnRI6Nn+/zzOfCFUbRX94j27h8yoj9D8OPP5bsmT243+BP5z6hEn5+GlSoDi5eLSX5llJ37X4nB4oIsaMol58pNqTt+hdriQcbMa4hrSZVHH68gdayKp3uO4HW3Huv0MI4edqXsWiAe6hJJHLkkDSui0eqTKXLqkOlLUug2t+T45e1srsnDyXQT1YgC5WkNdboGfpobir7uV8aLcngS+JiS56uZUbgCw6lK+qPTpdQ9G8WHP3BkaDFNEfcZG4eJhGT5tP01ikOOtDwsZ+nh+fTOrSK/62fZVWkWMKTWYJkdxle1F3lWqGJ3h4a2861SYG3Pw/ibbG3dy5ZYDxoD1RRETSf7aq2UhpRzMC6NjrJ/0QU/oUpfgYNNtexo62e/QcmaXe5YOB/AEJpEbcWXONppUbsEMWcCnn39Wsxsc5iyjyRcu4v4kbMcSvhL+kOVFJu24jWcSkv9LxKx7CFhs1dSoJgUC6dZtG1/RHyQhnazb6VrMENs7m/mlAMkDWzBtrCd782v4/b2XcnVX2NiW6Y8eBnCgmA/zJqM4uNeg/+9Ov6+1SNWVps46B7MxqI3CNEu5cZZb3T2hXTOUFDQ+ztJcw/+/2meLppGQIxRjq3ypiEjRnyGzjB72wMU5SWS1bUWB5Mnn3SqWFebz3vpbkTMzqLH14+CJeZYq3xJG3Ki+/lyWuJGsNuQTVj4n3zz4gTdUU5sKJuD2rxeYkOGxWJ7phj7dPhc6+PH4nnsKE5FFZOJY+5emgeGSGvKIsv5N3zT6lnunShFUxoyrHX0VNsRbNCTtfKRdORHkjt6jIGe2zS37SPaYRmjM5IISknH5fq4jJt6ZOnCQfTPspn0r5DjMwcY6/Mgz1NJWWK/qG0uc2TRgDglu9P+zoSoMt9idZQzH9mG43inhtI303g5WYlnnUlCd7+QtnvvY9Obj2ZVo0yFzGLtiQQM0f40eHkSFf6adSOtuFzU0GNZQue6c+zzTSajeisOJfb4xZ4jb30zts2foWhwxcp1Hhs335BG7XpGq3S4DEURuMObiWpbsiIDSUksws1vlN7Hfrx7Uil9/jn4fHCb+WqjHK7zYmH3BRmenBnQ6FXAZcO0gPwzU2RHteK3Sc36Zbfo0lfIpVnumGJ3otwZw501gZw4qZHOiAr+A+JiwTA=', "float32")
out = got[0].numpy().ravel()[16::18].astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
want = unpack('eAEBHAHj/oMYMEAQWJs/wwEBQBL2iD840Hw+q8UNQGWOIEAcr44+5itAPXQ3xz+ONhdAyZvRP5KUAUBxo009zyI6Py959j+Fq/M/ySUTv4Wr1T/tRwO+3UMmQEx8bz+kIi9AVBHRP7i2Sz+LBTZAjZ0av18UjT+s6Y0/r8ARPkRXlT9S30c/5q+iP3J1nD7JJRO/SDtoP5f/aL6dWCdAB9PVPw40ez94TL4/G/spQBBbsD+rFn8/dnTGP9kQrj91FPQ/ppepP7PVtj94TIQ/TrStPucFtD8X6hI/3GgzPkhi6T/bN/w/hF6DP8aKuz4pbJw/AJyBP1DKAUBYK5g/DVgdQD1y4D/BbeA/hgPCPyZ9dz91FOQ/tE3kP9GK6jxCUE4/lWV3oQ==', "float32").astype(float)
slack = unpack('eAEVj88rhGEUhesrfSVRIwuaUjIbygKb5884b9lN+QOkZmPHLKw1i1nNwtaC7ScpEsaGolkYjDDN+FloiCg1cixO3ffe+z7n3OGewOu1KH2LqZr43RE/bTEdB6Jd9zfF/ZNIokD+WTS9l7iXPREbnyKy5g/F4osY3xJ0BuKqWO0OZL1fqIiBVGDmyH8uRdFa8d7slej1rFwXdfv8MwZP7Wv/AzOWzMufibUH0dcVGLt1Lr/XnWW5KdL2XWiI4zsxciE+9kS/6zlzkm2RexeZL9E6F5V9Z7sxz3Xb+Yd8b7kjMNkSE1bpUcRmp9/EqBX5voaz/QGWzH1a', "float32")
out = got[1].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack) | np.isnan(want)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
# A plain run need not show this fault, so it has not passed yet.
print("not tested: the output is right, but a GPU need not show this fault")
raise SystemExit(125)
