"""The evaluator by itself, on functions whose answer is plain."""

import math
import textwrap

import pytest
from beside_tvm import behave_alike, evaluate

A = [3, -7, 5, 2]


def function(body, dtype="int32"):
    header = f'def main(A: T.Buffer((4,), "{dtype}"), B: T.Buffer((4,), "{dtype}")):'
    return f"@T.prim_func(s_tir=True)\n{header}\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def reversal(between="", threads=4):
    return function(f"""
        bx = T.launch_thread("blockIdx.x", 1)
        S = T.alloc_buffer((4,), "int32", scope="shared")
        tx = T.launch_thread("threadIdx.x", {threads})
        S[tx] = A[tx]
        {between}
        B[tx] = S[3 - tx]
    """)


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("A[i] // 2", [1, -4, 2, 1]),
        ("A[i] % 4", [3, 1, 1, 2]),
        ("T.truncdiv(A[i], 2)", [1, -3, 2, 1]),
        ("T.truncmod(A[i], 4)", [3, -3, 1, 2]),
        ("T.max(A[i], T.min(i, 2))", [3, 1, 5, 2]),
        ('T.Cast("int32", T.Cast("int8", A[i] * 40))', [120, -24, -56, 80]),
        ('T.Cast("int32", ~T.Cast("uint8", A[i]))', [252, 6, 250, 253]),
        ('T.Cast("int32", T.Cast("uint8", A[i]) << T.uint8(6))', [192, 64, 64, 128]),
        ("T.if_then_else(i < 3, A[i + 1], 0)", [-7, 5, 2, 0]),
    ],
)
def test_integers_behave_as_tir_defines(call, value, wanted):
    assert call(evaluate, function(f"for i in range(4):\n    B[i] = {value}"), "SERIAL", [A]) == (
        [wanted],
        {},
    )


@pytest.mark.parametrize(
    ("value", "wanted"),
    [("T.asinh(A[i])", math.asinh), ('T.call_pure_extern("float32", "atanf", A[i])', math.atan)],
)
def test_a_function_is_known_by_its_name_in_tir_and_in_cuda(call, value, wanted):
    source = function(f"for i in range(4):\n    B[i] = {value}", "float32")
    assert call(evaluate, source, "SERIAL", [A]) == ([pytest.approx(list(map(wanted, A)))], {})


def test_a_while_loop_runs_until_its_condition_fails(call):
    source = function("B[0] = 1\nwhile B[0] < 100:\n    B[0] = B[0] * A[0]")
    assert call(evaluate, source, "SERIAL", [A])[0][0][0] == 243


def test_a_vector_is_stored_lane_by_lane(call):
    source = function("B[T.Ramp(3, -1, 4)] = A[T.Ramp(0, 1, 4)] + T.Broadcast(1, 4)")
    assert call(evaluate, source, "SERIAL", [A]) == ([[3, 6, -6, 4]], {})


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("B[i] = A[i + 1]", "read-outside", "reads A[i + 1] at [4], but the shape is [4]"),
        ("B[i - 1] = A[i]", "write-outside", "writes B[i - 1] at [-1], but the shape is [4]"),
    ],
)
def test_an_overrun_names_its_access(call, statement, kind, message):
    _, violations = call(evaluate, function(f"for i in range(4):\n    {statement}"), "SERIAL", [A])
    assert violations == {kind: f"it {message}"}


def test_memory_that_nothing_wrote_reaches_the_output(call):
    source = function("B[0] = A[0]\nfor i in range(3):\n    B[i] = T.max(B[i], A[i])")
    (output,), _ = call(evaluate, source, "SERIAL", [A])
    assert [math.isnan(value) for value in output] == [False, True, True, True]


def test_a_barrier_is_demanded_only_after_barrier_insertion(call):
    assert call(evaluate, reversal(), "LOCK_STEP", [A]) == ([A[::-1]], {})
    assert list(call(evaluate, reversal(), "BARRIERS", [A])[1]) == ["shared-race"]
    assert call(evaluate, reversal('T.tvm_storage_sync("shared")'), "BARRIERS", [A]) == ([A[::-1]], {})


@pytest.mark.parametrize("filler", [0, 1])
def test_a_race_is_seen_whichever_thread_runs_first(call, filler):
    source = function(f"""
        bx = T.launch_thread("blockIdx.x", 1)
        S = T.alloc_buffer((1,), "int32", scope="shared")
        tx = T.launch_thread("threadIdx.x", 2)
        if tx == {filler}: S[0] = 0
        S[0] = A[0]
    """)
    assert list(call(evaluate, source, "BARRIERS", [A])[1]) == ["shared-race"]


@pytest.mark.parametrize("reader", [0, 1])
@pytest.mark.parametrize(("ending", "kinds"), [("", ["shared-race"]), ('T.tvm_storage_sync("shared")', [])])
def test_a_refill_by_every_thread_races_with_a_read_of_the_old_value(call, reader, ending, kinds):
    source = function(f"""
        bx = T.launch_thread("blockIdx.x", 1)
        S = T.alloc_buffer((1,), "int32", scope="shared")
        tx = T.launch_thread("threadIdx.x", 2)
        for i in range(4):
            S[0] = A[i]
            T.tvm_storage_sync("shared")
            if tx == {reader}: B[i] = S[0]
            {ending}
    """)
    assert list(call(evaluate, source, "BARRIERS", [A])[1]) == kinds


def test_a_barrier_that_only_some_threads_reach(call):
    source = reversal('if tx < 2: T.tvm_storage_sync("shared")')
    assert "divergent-barrier" in call(evaluate, source, "BARRIERS", [A])[1]


@pytest.mark.parametrize(("value", "kinds"), [("A[bx]", ["global-race"]), ("A[0]", [])])
def test_blocks_race_only_where_they_write_different_values(call, value, kinds):
    source = function(f'bx = T.launch_thread("blockIdx.x", 4)\nB[0] = {value}')
    assert list(call(evaluate, source, "BARRIERS", [A])[1]) == kinds


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ('B[0] = T.call_extern("int32", "mystery", A[0])', "call_extern"),
        ("for i in range(1000000000):\n    B[0] = A[0]", "statements"),
        ("for i in range(A[0] * 1000000):\n    B[0] = A[0]", "statements"),
        # It is refused before its first statement runs.
        ('B[0] = T.call_extern("int32", "mystery")\nfor i in range(3000000):\n    B[0] = A[0]', "statements"),
    ],
)
def test_it_says_when_it_cannot_tell(call, body, why):
    outputs, reason = call(evaluate, function(body), "SERIAL", [A])
    assert outputs is None and why in reason


def test_a_long_loop_that_a_guard_stops_is_not_too_large(call):
    source = function("B[0] = 1\nif A[0] < 0:\n    for i in range(3000000):\n        B[0] = A[0]")
    assert call(evaluate, source, "SERIAL", [A])[0][0][0] == 1


@pytest.mark.parametrize(
    ("loop", "factor", "alike"),
    [("T.unroll", "0.0", True), ("range", "-0.0", False), ("range", "2.0", False)],
)
def test_two_programs_behave_alike_only_with_the_same_constants(call, loop, factor, alike):
    body = "for i in {}(4):\n    B[i] = T.max(A[i], T.float32({}))"
    sources = [function(body.format(*parts), "float32") for parts in (("range", "0.0"), (loop, factor))]
    assert call(behave_alike, *sources) == alike
