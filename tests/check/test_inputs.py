"""The sets of inputs for a TIR function: what each shows, and what is left unexercised."""

import numpy as np
import pytest

from repro import Case, TVMScript, Values
from repro.check.saving import save_inputs
from repro.compilers.tvm.ir.layout import Layout
from repro.model.arrays import pack, unpack
from repro.model.casefile import decode_record, encode_record
from repro.model.record import Record


def function(body, threads=8, **buffers):
    """The body runs once in each thread `i`. A buffer is a dtype, or a dtype with a length."""
    typed = {name: each if isinstance(each, tuple) else (each, 8) for name, each in buffers.items()}
    parameters = ", ".join(f'{name}: T.Buffer(({n},), "{dtype}")' for name, (dtype, n) in typed.items())
    lines = "".join(f"\n        {line}" for line in body.strip().split("\n"))
    loop = f'for i in T.thread_binding({threads}, thread="threadIdx.x"):'
    return f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n    {loop}{lines}\n"


FLOATS = {"A": "float32", "B": "float32"}
WIDE = {"threads": 64, "A": ("float32", 64), "B": ("float32", 64)}
RAGGED = {"A": ("float32", 20), "starts": ("int32", 9), "B": "float32"}
DOT = "B[i] = T.float16(0)\nfor k in range(9000):\n    if k != {lost}:\n        B[i] = B[i] + A[k] * W[k]"
NIBBLE = 'B[i] = T.Cast("float32", T.bitwise_and(T.shift_right(A[i], T.uint32({by})), T.uint32(15)))'
RUN = "B[i] = T.float32(0)\nfor k in range(starts[i + 1] - starts[i]):\n    B[i] = B[i] + A[starts[i] + {k}]"
MISCOMPILES = {
    "one term of a long float16 sum": (
        DOT.format(lost=-1),
        DOT.format(lost=5555),
        {"A": ("float16", 9000), "W": ("float16", 9000), "B": "float16"},
        "whole numbers, part",
    ),
    "an upper nibble": (NIBBLE.format(by=28), NIBBLE.format(by=24), {"A": "uint32", "B": "float32"}, "whole"),
    "a rounding": ("B[i] = T.floor(A[i])", "B[i] = T.ceil(A[i])", FLOATS, "fractions"),
    "a tie rounded up": ("B[i] = T.round(A[i])", "B[i] = T.floor(A[i] + 0.5)", WIDE, "zeros, ties"),
    "a narrowed integer": (
        "B[i] = A[i]",
        'B[i] = T.Cast("int64", T.Cast("int32", A[i]))',
        {"A": "int64", "B": "int64"},
        "integers of every size",
    ),
    "a comparison at its constant": (
        "B[i] = T.Select(A[i] < T.float32(77), A[i], T.float32(0))",
        "B[i] = T.Select(A[i] <= T.float32(77), A[i], T.float32(0))",
        FLOATS,
        "zeros, ties and constants",
    ),
    "a clip behind a scale": (
        "B[i] = T.min(A[i] * T.float32(1e-5), T.float32(127))",
        "B[i] = A[i] * T.float32(1e-5)",
        WIDE,
        "floats of every size",
    ),
    "a test for NaN": ("B[i] = T.isnan(A[i])", "B[i] = False", FLOATS | {"B": "bool"}, "A holding nan"),
    "a test for one infinity": (
        "B[i] = T.Select(T.isfinite(A[i]), A[i], T.float32(0))",
        'B[i] = T.Select(T.isnan(A[i]) or A[i] == T.float32("inf"), T.float32(0), A[i])',
        FLOATS,
        "A holding -inf",
    ),
    "a sentinel": (
        "B[i] = T.if_then_else(at[i] == -1, T.float32(0), A[at[i]])",
        "B[i] = A[T.max(at[i], 0)]",
        FLOATS | {"at": "int32"},
        "at holding -1",
    ),
    "a ragged run": (RUN.format(k="k"), RUN.format(k=0), RAGGED, "whole numbers"),
    "memory that must not be written": ("if i < 5:\n    B[i] = A[i]", "B[i] = A[i]", FLOATS, "whole numbers"),
    "an output that is never written": (
        "B[i] = A[i]\nC[i] = A[i]",
        "B[i] = A[i]",
        FLOATS | {"C": "float32"},
        "whole",
    ),
}


@pytest.fixture
def check(repro_harness):
    return lambda source, **fields: repro_harness.check(Case(TVMScript(source, **fields)))


@pytest.mark.parametrize("name", MISCOMPILES)
def test_an_ordinary_miscompile_is_shown_by_the_set_for_it(check, name):
    right, wrong, buffers, purpose = MISCOMPILES[name]
    verdict = check(function(wrong, **buffers), unscheduled=function(right, **buffers)).verdict
    assert verdict.fault in ("wrong_result", "illegal_address")
    assert verdict.inputs[0].startswith(purpose)


@pytest.mark.parametrize(
    "body",
    [
        "B[i] = T.Select(A[i] == T.float32(2), T.float32(1), T.float32(0))",
        "B[i] = T.Select(A[i] <= T.float32(2), T.float32(1), T.float32(0))",
        "B[i] = T.atan(A[i])",
        'B[i] = T.Cast("float32", T.Cast("float8_e4m3fn", A[i]))',
        "if i > 3:\n    A[i] = A[i] / T.float32(3)",
    ],
)
def test_a_right_kernel_passes_on_nan_and_infinities(check, body):
    given = np.array([np.nan, np.inf, -np.inf, 0, 1, 2, 3, np.nan], "float32")
    verdict = check(function(body, **FLOATS), inputs={"A": Values(0, 0, data=pack(given))}).verdict
    assert verdict.outcome == "pass"


@pytest.mark.parametrize(
    ("name", "argument", "is_exact"),
    [
        ("exp", 57.5, False),
        ("tanh", 19.5, False),
        ("log2", 2.0**60 + 256, False),
        ("log2", 2.0**60, True),
        ("sqrt", 49, True),
    ],
)
def test_a_double_that_only_rounds_to_a_whole_number_has_a_tolerance(repro_harness, name, argument, is_exact):
    source = function(f"B[i] = T.{name}(A[i])", A="float64", B="float64")
    given = {"A": Values(0, 0, data=pack(np.full(8, argument, "float64")))}
    (only,) = repro_harness.tvm.host_reference(TVMScript(source, inputs=given), 0).sets
    assert (only["tolerance"]["absolute"] == 0) == is_exact


def test_offsets_ascend_to_the_end_and_then_leave_runs_empty(check):
    checked = check(function(RUN.format(k="k"), **RAGGED))
    starts = {s.purpose: s.applied_to(checked.kernel).input_arrays()["starts"] for s in checked.input_sets}
    assert (checked.verdict.outcome, checked.verdict.unexercised) == ("pass", ())
    assert (starts["whole numbers"][[0, -1]].tolist(), np.diff(starts["whole numbers"]).min()) == ([0, 20], 1)
    assert np.diff(starts["empty runs"]).min() == 0


def test_a_pass_says_what_no_input_reached(check):
    verdict = check(function("B[i] = A[i]\nif A[i] * A[i] < T.float32(-1):\n    B[i] = 0", **FLOATS)).verdict
    assert verdict.outcome == "pass"
    assert verdict.unexercised == (
        "`A[i] * A[i] < T.float32(-1.0)` is always false",
        "a store to B is never reached",
    )


def test_a_run_that_writes_nothing_is_not_checked(check):
    verdict = check(function("if A[i] > 0:\n    B[i] = A[i]", **FLOATS), inputs={"A": Values(-3, -1)}).verdict
    assert (verdict.outcome, "writes nothing" in verdict.reason) == ("not_checked", True)


@pytest.mark.parametrize(
    ("body", "buffers", "fault", "damage"),
    [
        ("B[at[i]] = B[at[i]] + 1", {"at": "int32", "B": "int32"}, "data_race", "race on B"),
        (
            'S = T.alloc_buffer((1,), "float32", scope="local")\nB[i] = T.max(S[0], A[i])',
            FLOATS,
            "wrong_result",
            "unset-output",
        ),
        (RUN.format(k="k] * B[i + 9"), RAGGED, "illegal_address", "read-outside"),
    ],
)
def test_a_violation_that_only_some_inputs_show_is_blamed_on_the_author(check, body, buffers, fault, damage):
    verdict = check(function(body, **buffers)).verdict
    assert (verdict.fault, verdict.blame, verdict.cause.damage) == (
        fault,
        "schedule",
        f"{damage} in tvmscript",
    )


def test_a_race_that_rests_on_our_inputs_is_no_fault_and_names_the_input(check):
    verdict = check(function("B[at[i]] = A[i]", A="float32", at="int32", B=("float32", 3))).verdict
    assert (verdict.outcome, verdict.blame) == ("not_checked", None)
    assert "Valid values for at would settle it" in verdict.reason


@pytest.mark.parametrize("dtype", [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)])
def test_a_search_in_a_row_of_any_integers_gets_a_sorted_row(check, dtype):
    search = "if K[i] < 3 and K[i + 1] >= 3:\n    B[0] = A[i]"
    source = function(search, threads=64, A=("float32", 64), K=(dtype, 65), B=("float32", 1))
    verdict = check(source).verdict
    assert (verdict.outcome, verdict.reason) == ("pass", None)


def test_the_inputs_can_be_saved(check, tmp_path):
    checked = check(function("B[i] = A[i] + A[i]", **FLOATS))
    save_inputs(checked, tmp_path)
    assert len(list(tmp_path.iterdir())) == len(checked.verdict.inputs) > 1
    given, expected = (np.load(tmp_path / "02-fractions" / name) for name in ("A.npy", "B.expected.npy"))
    assert given.any() and np.array_equal(2 * given, expected)


def test_a_declared_alignment_is_all_that_a_buffer_gets(check):
    vector = "for k in T.vectorized(4):\n    B[4 * i + k] = A[4 * i + k]"
    source = function(vector, threads=2, **FLOATS).replace('"float32")', '"float32", align=4)', 1)
    checked = check(source)
    assert (checked.verdict.fault, checked.verdict.evidence.accesses[0].buffer) == ("misaligned_address", "A")
    stored = encode_record(Record(Case(kernel=checked.kernel)))
    assert '"format": 3' in stored
    assert decode_record(stored).case.kernel == checked.kernel


def test_a_layout_places_each_element_by_its_strides():
    layout = Layout((2, 2), (3, 1), offset=1)
    assert layout.stored(np.array([[5, 6], [7, 8]])).tolist() == [1, 5, 6, 1, 7, 8]
    assert Layout((1, 4), (99, 1)).storage_shape == (1, 4)


def test_a_block_does_not_inherit_what_another_left_in_a_local(repro_harness):
    source = """@T.prim_func(s_tir=True)
def main(A: T.Buffer((2,), "float32"), B: T.Buffer((2,), "float32")):
    kept = T.sblock_alloc_buffer((1,), "float32", scope="local")
    for i in T.thread_binding(2, thread="blockIdx.x"):
        if A[i] > T.float32(0):
            kept[0] = A[i]
        B[i] = kept[0]
"""
    given = {"A": Values(0, 0, data=pack(np.array([1, -1], "float32")))}
    (only,) = repro_harness.tvm.host_reference(TVMScript(source, inputs=given), 0).sets
    assert unpack(only["buffers"][1]["slack"], (2,), "float32").tolist() == [0, np.inf]
