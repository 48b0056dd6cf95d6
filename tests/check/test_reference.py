"""TIR functions against their reference: valid inputs, rounding, and who is blamed for a violation."""

import numpy as np
import pytest
from msgspec.structs import replace

from repro import Case, TVMScript, Values
from repro.model.arrays import unpack
from repro.model.casefile import decode_record, encode_record
from repro.model.record import Record


def function(parameters, body, threads=8):
    """The body runs once in each thread `i`."""
    lines = "".join(f"\n        {line}" for line in body.strip().split("\n"))
    loop = f'for i in T.thread_binding({threads}, thread="threadIdx.x"):'
    return f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n    {loop}{lines}\n"


def buffers(**dtypes):
    return ", ".join(f'{name}: T.Buffer((8,), "{dtype}")' for name, dtype in dtypes.items())


def softmax(terms, dtype):
    parameters = f'A: T.Buffer((8, 300), "{dtype}"), B: T.Buffer((8, 300), "{dtype}")'
    body = f"""
total = T.alloc_buffer((1,), "{dtype}", scope="local")
total[0] = T.{dtype}(0)
for k in range(300):
    if {terms} > k:
        total[0] = total[0] + T.exp(A[i, {"299 - k" if terms == 301 else "k"}] - T.{dtype}(12))
for k in range(300):
    B[i, k] = T.exp(A[i, k] - T.{dtype}(12)) / total[0]"""
    return function(parameters, body)


@pytest.fixture
def verdict(repro_harness):
    def of(source, **fields):
        return repro_harness.with_cause(repro_harness.check(Case(TVMScript(source, **fields)))).verdict

    return of


@pytest.mark.parametrize(("dtype", "kept"), [("float32", 299), ("float16", 270)])
def test_another_order_of_summing_is_no_fault_and_lost_terms_are(verdict, dtype, kept):
    assert verdict(softmax(301, dtype), unscheduled=softmax(300, dtype)).outcome == "pass"
    assert verdict(softmax(kept, dtype), unscheduled=softmax(300, dtype)).fault == "wrong_result"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_narrow_dot_product_is_exact_so_one_lost_term_shows(verdict, dtype):
    def dot(terms):
        parameters = f'A: T.Buffer((8, 40), "{dtype}"), W: T.Buffer((40,), "{dtype}"), {buffers(B=dtype)}'
        body = f"""
for k in range({terms}):
    with T.sblock("B"):
        v, r = T.axis.remap("SR", [i, k])
        with T.init():
            B[v] = T.{dtype}(0)
        B[v] = B[v] + A[v, r] * W[r]"""
        return function(parameters, body)

    found = verdict(dot(39), unscheduled=dot(40))
    assert (found.fault, found.evidence.mismatch.differing) == ("wrong_result", 8)


def test_the_reference_agrees_with_numpy_and_its_slack_is_narrow(repro_harness):
    source = function(buffers(A="float32", B="float32"), "B[i] = T.log(A[i]) / T.sqrt(A[i] + T.float32(0.1))")
    kernel = repro_harness.check(Case(TVMScript(source))).kernel
    given, output = kernel.input_arrays()["A"].astype(float), kernel.outputs[0]
    np.testing.assert_allclose(
        unpack(output.expected, (8,), "float32"), np.log(given) / np.sqrt(given + 0.1), 1e-6
    )
    assert 0 < unpack(output.slack, (8,), "float32").max() < 1e-5
    stored = encode_record(Record(Case(kernel=kernel)))
    assert '"format": 2' in stored
    assert decode_record(stored).case.kernel == kernel


@pytest.mark.parametrize(
    ("dtypes", "body"),
    [
        ({"A": "float32", "at": "int32", "B": "float32"}, "B[i] = A[at[i]] + A[at[i] + 3]"),
        ({"A": "int32", "at": "int64", "by": "uint8", "B": "int32"}, "B[at[i]] = A[i] // T.int32(by[i])"),
        ({"A": "float32", "B": "float32"}, "B[i] = B[i] + T.asin(A[i])"),
        ({"A": "int32", "B": "int32"}, "if i < 5:\n    B[i] = A[i]"),
        (
            {"A": "float8_e4m3fn", "B": "float8_e5m2"},
            'B[i] = T.Cast("float8_e5m2", T.Cast("float32", A[i]) * T.float32(1.3))',
        ),
    ],
    ids=["gather", "scatter and divisor", "in place, with a domain", "partly written", "float8"],
)
def test_a_healthy_function_gets_valid_inputs_and_passes(verdict, dtypes, body):
    assert verdict(function(buffers(**dtypes), body)).outcome == "pass"


@pytest.mark.parametrize(
    ("body", "inputs", "why"),
    [
        ("B[i] = T.sqrt(T.float32(-1) - A[i] * A[i])", {}, "NaN"),
        ("B[i] = A[at[i]]", {"at": Values(8, 9)}, "leaves axis 0 of A"),
        ('B[i] = T.reinterpret("float32", at[i])', {}, "it calls reinterpret"),
    ],
)
def test_what_has_no_reference_is_not_checked(verdict, body, inputs, why):
    found = verdict(function(buffers(A="float32", at="int32", B="float32"), body), inputs=inputs)
    assert found.outcome == "not_checked"
    assert why in found.reason


@pytest.mark.parametrize(
    ("body", "damage"),
    [
        ("B[i + 1] = A[i]", "write-outside in tvmscript"),
        (
            'S = T.alloc_buffer((9,), "float32", scope="shared")\nS[i] = A[i]\nS[i + 1] = S[i]\nB[i] = S[i]',
            "one-statement race on S in tvmscript",
        ),
    ],
)
def test_a_violation_in_the_function_is_blamed_on_its_author(harness, body, damage):
    own = TVMScript(function(buffers(A="float32", B="float32"), body))
    verdicts = [harness.check(Case(each)).verdict for each in (own, replace(own, by_tvm=True))]
    assert [(each.blame, each.cause.damage) for each in verdicts] == [
        ("schedule", damage),
        ("compiler", damage),
    ]


def test_with_no_compiler_llvm_is_the_reference_and_a_note_says_so(harness, monkeypatch):
    monkeypatch.setattr("repro.compilers.tvm.compiler.compiler_command", list)
    source = function(buffers(A="int32", B="int32"), "B[i] = 7").replace(
        'T.thread_binding(8, thread="threadIdx.x")', "range(8)"
    )
    answer = harness.tvm.host_reference(TVMScript(source), 0)
    assert unpack(answer.sets[0]["buffers"][1]["expected"], (8,), "int32").tolist() == [7] * 8
    assert "LLVM" in answer.notes[0]
