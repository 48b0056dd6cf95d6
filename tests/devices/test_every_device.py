"""Kernels whose verdict must be the same on every device. They run on whichever this machine has."""

import numpy as np
import pytest
from matrix_kernels import Place, product

from repro import Buffer, Case, Kernel, Launch, Values
from repro.model.cell import FORK

C_TYPES = {"float32": "float", "float16": "half", "bool": "bool"}
INT_MAX, INT_MIN = 2**31 - 1, -(2**31)


@pytest.fixture
def verdict(repro_harness):
    def verdict(body, right, given="float32", made="float32"):
        """`body` runs in 32 threads, on `a`, which holds -9 to 9; `right` maps `a` to `b`."""
        a, b = (C_TYPES.get(dtype, f"{dtype}_t") for dtype in (given, made))
        source = "#include <cuda_fp16.h>\n" * ("half" in body + a + b)
        source += f'extern "C" __global__ void k({a}* a, {b}* b) {{ int t = threadIdx.x;\n{body}\n}}'
        values = Values(1 if given.startswith("u") else -9, 9)
        buffers = (Buffer("a", "input", given, (32,), values), Buffer("b", "output", made, (32,)))
        kernel = Kernel(source, buffers, (Launch("k", ("a", "b"), block=(32, 1, 1)),))
        case = Case(kernel=kernel.expecting([right(kernel.input_arrays()["a"])]))
        return repro_harness.check(case, cells=[FORK]).verdict

    return verdict


@pytest.mark.parametrize(
    ("body", "right", "given", "made"),
    [
        ("b[t] = max(b[t], a[t]);", np.copy, "int32", "int32"),
        ("b[t] = min(b[t], a[t]);", np.copy, "uint32", "uint32"),
        ("b[t] = min(b[t], a[t]);", np.copy, "float32", "float32"),
        ("b[t] = b[t] > a[t] ? b[t] : a[t];", np.copy, "float32", "float32"),
        ("b[t] = b[t] < a[t] ? b[t] : a[t];", np.copy, "float16", "float16"),
        ("b[t] = b[t] && a[t] > 0;", lambda a: a > 0, "int32", "bool"),
        ("if (a[t] < 0) b[t] = false;", lambda a: a > 0, "float32", "bool"),
        ("if (a[t] < 0) b[t] = 1;", lambda a: np.where(a < 0, 1, -91), "int32", "int8"),
        ("if (a[t] > 0) b[t] = 1;", lambda a: np.where(a > 0, 1, np.nan), "float32", "float32"),
        ("b[t] = powf(a[t], 2.f) > 0;", lambda a: a != 0, "float32", "bool"),
        ("b[t] = a[t] * 1e-20f * 1e-20f != 0;", lambda a: a != 0, "float32", "bool"),
    ],
)
def test_a_wrong_result_is_seen(verdict, body, right, given, made):
    assert verdict(body, right, given, made).fault == "wrong_result"


@pytest.mark.parametrize(
    "body", ["b[t] = a[t]; a[t] = 0;", "b[t] = max(a[t], t == 31 ? a[t + 1] : a[t]);"], ids=["input", "band"]
)
def test_memory_that_is_not_the_kernels_is_a_fault(verdict, body):
    assert verdict(body, np.copy).outcome == "fault"


def saturated(a):
    return np.where(a > 0, INT_MAX, INT_MIN)


@pytest.mark.parametrize(
    ("body", "right", "made"),
    [
        ("b[t] = __float2int_rn(a[t] * 1e10f);", saturated, "int32"),
        ("b[t] = (int)(a[t] * 1e10f);", saturated, "int32"),
        ("b[t] = static_cast<int>(a[t] * 1e30);", saturated, "int32"),
        ("b[t] = int(a[t] * 1e10f);", saturated, "int32"),
        ("b[t] = (unsigned)a[t];", lambda a: np.maximum(a, 0), "uint32"),
        ("b[t] = (int)sqrtf(-fabsf(a[t]));", np.zeros_like, "int32"),
        ("b[t] = (long long)sqrtf(-fabsf(a[t])) >> 32;", lambda a: np.full(32, INT_MIN), "int32"),
        ("b[t] = (unsigned char)(a[t] * 100);", lambda a: np.maximum(a * 100, 0) % 256, "uint8"),
        ("b[t] = (signed char)__float2half(a[t] * 100);", lambda a: np.clip(a * 100, -128, 127), "int8"),
        ("b[t] = __float2int_rd(a[t] / 2) + __float2int_ru(a[t] / 2);", np.copy, "int32"),
        ("b[t] = __float2uint_rn(a[t] / 2);", lambda a: np.maximum(np.rint(a / 2), 0), "uint32"),
        ("b[t] = __reduce_add_sync(~0u, (int)a[t]);", lambda a: np.full(32, a.sum()), "int32"),
        ("b[t] = __popc(__match_any_sync(~0u, a[t]));", lambda a: (a[:, None] == a).sum(1), "int32"),
        ("b[t] = pow(a[t], 2);", np.square, "float32"),
        ("float x[(int)sizeof(int) * 2], y; y = x[t % 8] = a[t]; b[t] = y;", np.copy, "float32"),
    ],
)
def test_cudas_own_arithmetic_is_right(verdict, body, right, made):
    seen = verdict(body, right, made=made)
    assert seen.outcome == "pass", seen.evidence


@pytest.mark.parametrize(
    ("factors", "sums", "matrix", "place", "fault"),
    [
        ("float16", "float32", "a", Place("shared", offset=8, padding=8), None),
        ("float16", "float32", "a", Place("shared", offset=4), "misaligned_address"),
        ("float16", "float32", "b", Place("shared", padding=4), "misaligned_address"),
        ("float16", "float32", "a", Place("global", offset=2, padding=2), None),
        ("float16", "float32", "a", Place("global", offset=1), "misaligned_address"),
        ("float16", "float32", "a", Place("global", padding=1), "wrong_result"),
        ("float16", "float16", "d", Place("shared", "col", offset=2, padding=2), None),
        ("float16", "float32", "d", Place("shared", offset=1), "misaligned_address"),
        ("float16", "float32", "d", Place("shared", padding=1), "wrong_result"),
        ("float16", "float32", "d", Place("shared", "col", offset=1, padding=1), None),
        ("int8", "int32", "b", Place("shared", "col", padding=8), "misaligned_address"),
        ("int8", "int32", "b", Place("shared", "row", offset=1, padding=1), None),
        ("int8", "int32", "a", Place("global", padding=2), "misaligned_address"),
    ],
)
def test_a_wmma_matrix_needs_the_alignment_of_its_accesses(
    repro_harness, factors, sums, matrix, place, fault
):
    case = Case(kernel=product(factors, sums, **{matrix: place}))
    seen = repro_harness.check(case, cells=[FORK]).verdict
    assert (seen.outcome, seen.fault) == ("fault" if fault else "pass", fault)
