"""The `arithmetic` family: short elementwise formulas in many types, as in a quantised model's epilogues."""

import random

from hypothesis import strategies as st

from generators.choices import weighted
from repro.model.case import Case, Draw
from repro.model.step import Step
from repro.model.workloads import TVMScript

_DTYPES = weighted(
    {"uint8": 3, "int8": 3, "int16": 1, "uint16": 1, "int32": 1, "uint32": 1, "float16": 2, "float32": 2}
)
_OF_ANY = ("({x} + {y})", "({x} - {y})", "({x} * {y})", "T.min({x}, {y})", "T.max({x}, {y})")
_OF_ANY_TYPE = (*_OF_ANY, "T.Select({x} < {y}, {x}, T.{dtype}({n}))")
_OF_INTEGERS = ("T.shift_right({x}, T.{dtype}({n}))", "({x} // T.{dtype}({n}))", "T.bitwise_and({x}, {y})")
_OF_FLOATS = ("T.floor({x})", "T.ceil({x})", "T.fabs({x})", "({x} / T.{dtype}({n}))")
_FUNCTION = """@T.prim_func(s_tir=True)
def main(a: T.Buffer((256,), "{dtype}"), b: T.Buffer((256,), "{dtype}"), c: T.Buffer((256,), "{dtype}")):
    for i in range(256):
        with T.sblock("c"):
            v = T.axis.spatial(256, i)
            c[v] = {formula}
"""
_A_THREAD_EACH = (
    Step("get_sblock", {"name": "c"}, ("block",)),
    Step("get_loops", {"block": "block"}, ("loop",)),
    Step("bind", {"loop": "loop", "thread_axis": "threadIdx.x"}),
)


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    dtype = draw(_DTYPES)
    forms = st.sampled_from(_OF_ANY_TYPE + (_OF_FLOATS if "float" in dtype else _OF_INTEGERS))
    formula = draw(st.sampled_from(_OF_ANY)).format(x="a[v]", y="b[v]")
    for _ in range(draw(st.integers(1, 3))):
        other, number = draw(st.sampled_from(["a[v]", "b[v]"])), draw(st.integers(1, 7))
        formula = draw(forms).format(x=formula, y=other, n=number, dtype=dtype)
    return Draw(
        Case(TVMScript(_FUNCTION.format(dtype=dtype, formula=formula)), _A_THREAD_EACH), {"dtype": dtype}
    )
