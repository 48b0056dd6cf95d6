"""s_tir.StmtSimplify: rewrites integer arithmetic so that it overflows"""

import base64
import zlib

import numpy as np
import tvm
from tvm import s_tir
from tvm.script import tirx as T

@T.prim_func(s_tir=True)
def main(a: T.Buffer((256,), "int32"), b: T.Buffer((256,), "int32"), c: T.Buffer((256,), "int32")):
    for i in range(256):
        with T.sblock("c"):
            v = T.axis.spatial(256, i)
            c[v] = T.min(a[v], b[v]) - a[v]

sch = s_tir.Schedule(main)
sch.bind(sch.get_loops(sch.get_sblock("c"))[-1], "blockIdx.x")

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
    tvm.runtime.tensor(unpack('eAEVUgtMk1cUPu1AY6gwoeXRRrQIASOPueG2boSOWQoOhMgwA+VR5LFXFZbSBSZktZRtNnRxsNWMxSkUtpAxeTlFXmFOjKJQFgEZaQsyHsKgPETKo/Ts9CYn9/+/7zvfOefeu5MjYiHilwCgMESGwaN/rMi6+vBxV6Wy/m03VaRv2u1FTXSrLH0DMa/iY/7uwwCWpwATf9bt0AczIEV5cPv5ywDXZnNucJMAGhVBEM0AKCrmgd8JxCFGUeqKMs3tMRXppqi/suTzhD+1o7aHAcfHFtBK2DpFla6cKXfJnF30sKIuIqwj9ZKXWbZZpz8p+s9BmxdfYf4LsY7TXe5GjWZlm6VN86quzwedZ8vMiH1qG5qpLyfiBsiLXfViPLMn4djDT714sRLEZLUo3lhQmz963SQsPAvQYEM8AWMo/cET9GuJ+IcX4jkVImefmrWRjagRSLxl1TyQ0hzKmT7D8so9hj7eMTdGMe5BqShpuwg/89OTFOg/NyerddcQlr+I6Jrg3bNN3625iCxzoXhlOIDx4XPEstcdoIrwnl5DMj+rb0+xxGrh3FrCT46uldf5Ipb+vRvCM2JTlKOIwTSDSbjGDCV9hQvA01ImaCvlw8866mRN2Vu4Go5Ys4Z4ZRPx5qWpKQvp9lLOsr8q8gvaHSikdKCh81pWU2onjpP2DGHFc/vA9VBT92RDOd+uubuF6HRqBbOIFN/7jCufQWys3/XRbwtVffIDAGaafZq87f71zZPC++kOoOmaX2i/jig4HbJkXo9aFmtZIK4WFjjqfxLYdd9u+S9bpuWVNkPg3SOaoepNquPefHUkinZjSwME8bjOv68wgKM8HGhdumXeRXjVk7ZelZ3P/z6RL2eBIXQQ2UcnXrGczQjwyuxv8iAuLf1YjoFmukw/sgbXmqFogK+cBbokE7f2ZAGAsCgi5l8dwJuTiMPUB6WA4DwvzH5XMVQkv9pPwocSVOskENLXppefNrYYx+7rGJ7rzfVx3/zikegH+dytH9/yvTZa+N3e126z+sdYLh7w63nEwhYbgg8DFEceCex+O8m79N3OD9qDT0EwHeTsA1/b+vCdZnc24iEpAPuAE3TSW/TM4G7bta6BI7mp3RdD2t07hhhR85g3LWaWLJXVOBK3nx5Lb8oGJo+wQScdEA2/0W+cEXmPJQyWPOvsKUXVTUWOcPSBceaylvneanacdn/jjYKw2IiJfuMceyHuzGKS8cVAeGsx552vbatQ3hJzXPi+D/k2U58mCp+Al+DcOKJaYbpzYc+Fg0HE2Zc1DiCK8PZXk0b/B8BVCC8=', "int32").reshape((256,)), tvm.cuda()),
    tvm.runtime.tensor(unpack('eAElUgtMU2cUPi2MjoBQbEcxMFiRFhgZTCBEQAiigG7AJiOE8Rhg1fpgQx57IGaI4GtDRsSpUGWCjtKozNbgujgEhuCEOqY4NrIGC0LGY2Ar89H20rNzt5uc/Oc/5/u+87j/cEM+g4iVAHAge9x0LpScFWRRBgYX/7Si7ItYeeUFX3C4j+jxyIgiMU/lrgV4dg3RSMSIzRKu83AA3444d+cRD2cgsoIcun++uhae0flc3bzott6nz558b96CuzD2+u4i8o+JPxBs1SMeWkYMLNEYlZraIBEXwLM7gEmgfIccIIhO5uvsmorwFl627vyXgtHvjntrx/CdtofoYVPWFo5QnupFR00IhyLkQ3+RfynM3jxWzP3M/wcHUAq5IFx1qD1PvA9V+TFbmj3LrpRMTIVmUcO3PQHKI5zg8cVlXEl1ZtcVec6q/RW8H59jQy7iioMMTqQ+sbrK/HI7It9TNN+rOlOQJPl7auNcDtOaEveVTIEFkx7KDTbEOBMiScAGzRKmPaH5aY71bTMviqkfm5/41DRhcj9yK+kf6OOwu5FSXHLktCK1+rUrjetuhXg1IPLnnUBPSbnlF/HHzgCJPI05mufClWbEc+oXmP/0o4ibcjXMcb5CdLdMf7guS7OpMLoUYIl44w9SOtXBUlu9A8ApwoW0rS4OsiLeaQYw8AF4isvu6m6baqsuePq2W9EnnPQxl7zvdzC/Ui+PtsVKvbtylszUp/KGd1N2k+T1Hg/qk3Scp46OZO43psUnX7IuVqb7sv2PZ4ggTPqNLp9mFfJ7VCSBVAotu8O50k/HcPtTxKX3t9kN7mmfNrPxcp+Bksl5rCN9YYGPq24UseHCynsXfaheebtL04w2ja01/M91FIwgFl7thSjisf92jOIB8frqCu3AaMXU/3VcO/F8d0wvk+TrcmNzV8imtbsenpghrGyVVeM40/pSpCDpD/Ydw7nlrMHeMiZcbMGz5qcoqzFYHzhywCDKqyI4uut9oOyktoOF7nXyheQ7O2OqRbP4RsdNU2DbIAoai6S1hLOkvmKOvB+0/e0XiHn9iAcp9pjsAJkXcevprIn7qX/urdJAcrHF2ijNqS4vtltzPCFV0YVHZn6zsXtLbJnTeR214Z7geaRnj2sk1+DkfgZP0B6Tox2glYL2glf3ZagStX4sgb7fyXYcM+kHOpM1Og81fsiEDmUStypyZ99aY3rS8MZME4vbVcaUbjl9K+4m7fjNSX7P3pcB3pX7L1wW1P3M5r+dMmJgLEAVLdUQkmNJII1/ASSZB90=', "int32").reshape((256,)), tvm.cuda()),
    tvm.runtime.tensor(np.full((256,), 91, "int32"), tvm.cuda()),
]
lib(*got)
tvm.cuda().sync()
want = unpack('eAF1UmtIU2EYltJ+mJGYEIa2Bmk38lIQZRAqVpjpyhtUJqKyNMJACUPB6cRLm5dQNFdKzuv8oeGWVhvpJLzkfTAPYjrmnPjDNneh1HZ523vs0wx6fpzneZ/nfTnf+50zmu9tcPoDTn1vI9HIktEcKbLp/uPyjjkAEatU5Wo40MmgADxN8VtMhR0wJ5DUAFCzCnhvByjmaumMCUXNLgEh366FMr5gX1aG1Yw8Frw9y14AqLABlE0x9Oj/C0rmaWH7uhnRF/epN52odxXSmLVqrJvPCFqQCeSXHo0TjZwYpdOSmitS8lD7dmd3Ee9BySp9xmD+7h6GyNNvcrmvlk7IlkFYYN2zX+xdYUHqTd/vOJ9UqF9FzsnMftnn2Bc14obYTOsfR0o+saYHNtDL0nvXhcN2T2vKz3X0CNqSmPR5VEGSPbtgLtno2SJ9osDYcqKRowuPTvZHCkXE2zefJ01TRvV2+fvZ0UvxzKDvmeSpfmr6XJOHn5QlTfivEN8Sx7byrlTSdaZ7LB/9C/XHX5McOTmotebvmmhdVfXEsTvyUlL/j8WO3X2Gnw5dH1EYlw46Lkul02Avr8VDQWY+Z5+0u/DNYB7QAFT5TD8LS57DbMUxmyfsE9yOWCjSNg1T6Pl9AHjRPmxDbeo8JHMN1Vvjh1T0P1HhZRGj71R/roFmxyOBwaK1R0Ltznfaf7lukeQPQ2q6iSbMfNth5J4dp/vLF+2Q6xUxgFn4JsA8N0w0MtMGg5bd747ZPeXgEHLY1K5vdO6dNc5fnEEfQUlbxpDZ/ms7Z7naugrrxQEy9AkEy/KPTbc4AqwN6Rk271p+ZWBtgy1uIa2ffz5eHe7R01it5k2m9zR8lTorTGQO2c1xZzEad3m02gqaklM69Dj6fOq51kC/s7gLQMBK/IX+b+ZkREY=', "int32")
slack = unpack('eAFjYBgJoKGecl9SwwzKXTE4TRgNm8EZL4RdBQClQgL+', "float32")
out = got[2].numpy().ravel().astype(want.dtype)
wrong = np.flatnonzero(~((out == want) | (abs(out - want) <= slack) | np.isinf(slack)))
assert not wrong.size, f"Mismatched elements: {wrong.size} / {want.size}; at {wrong[0]}: {out[wrong[0]]}, not {want[wrong[0]]}"
