"""bfloat16 and the 8-bit floats, bit for bit against ml_dtypes, on whichever device this machine has."""

import ml_dtypes
import numpy as np
import pytest

from repro import Buffer, Case, Kernel, Launch
from repro.model.cell import FORK

BFLOAT16 = ml_dtypes.bfloat16
FLOAT8 = {"__nv_fp8_e4m3": ml_dtypes.float8_e4m3fn, "__nv_fp8_e5m2": ml_dtypes.float8_e5m2}
TYPES = {"nv_bfloat16": BFLOAT16, **FLOAT8}
INDEX = np.arange(1 << 16, dtype=np.uint32)
HEADER = "#include <cuda_bf16.h>\n#include <cuda_fp8.h>\n"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NaNs and overflows are the point


@pytest.fixture
def check(repro_harness):
    def check(type_, body, right):
        """`body` sets `out[i]`, of `type_`. `code` is the index's low bits, and `T` is `type_`."""
        source = (
            f'{HEADER}typedef {type_} T; extern "C" __global__ void k(T* out) {{\n'
            f"unsigned i = blockIdx.x * 256 + threadIdx.x; unsigned short code = i;\n{body}\n}}"
        )
        out = Buffer("out", "output", f"uint{8 * right.itemsize}", right.shape)
        kernel = Kernel(source, (out,), (Launch("k", ("out",), (right.size // 256, 1, 1), (256, 1, 1)),))
        case = Case(kernel=kernel.expecting([right.view(out.dtype)]))
        verdict = repro_harness.check(case, cells=[FORK]).verdict
        assert verdict.outcome == "pass", verdict.evidence

    return check


def rounded(values, name):
    """As CUDA does it: an 8-bit float saturates, where ml_dtypes overflows."""
    largest = float(ml_dtypes.finfo(TYPES[name]).max) if name in FLOAT8 else np.inf
    return np.clip(values, -largest, largest).astype(TYPES[name])


def every(name):
    size = np.dtype(TYPES[name]).itemsize
    return INDEX[: 1 << 8 * size].astype(f"uint{8 * size}").view(TYPES[name]).astype(np.float32)


@pytest.mark.parametrize("name", TYPES)
def test_every_code_widens_exactly(check, name):
    body = f"float x = float(*({name}*)&code); out[i] = (__float_as_uint(x) << 1) > 0xFF000000 ? 7 : x;"
    check("float", body, np.where(np.isnan(every(name)), np.float32(7), every(name)))


@pytest.mark.parametrize("name", TYPES)
def test_floats_on_and_beside_every_tie_round_to_even(check, name):
    index = np.arange(5 << 16, dtype=np.uint32)
    low = np.array([0, 1, 0x7FFF, 0x8000, 0x8001], np.uint32)[index >> 16]
    values = (index << 16 | low).view(np.float32)
    body = (
        "unsigned row = i >> 16, bits = i << 16 | (row < 2 ? row : 0x7FFD + row);"
        "out[i] = T(__uint_as_float(bits << 1 > 0xFF000000 ? 0 : bits));"
    )
    check(name, body, rounded(np.where(np.isnan(values), np.float32(0), values), name))


@pytest.mark.parametrize("name", TYPES)
def test_a_nan_stays_one(check, name):
    check("bool", f"out[i] = isnan(float({name}(sqrtf(i - 9.f))));", INDEX[:256] < 9)


@pytest.mark.parametrize(("integer", "dtype"), [("signed char", "int8"), ("unsigned short", "uint16")])
@pytest.mark.parametrize("name", TYPES)
def test_a_cast_to_an_integer_saturates(check, name, integer, dtype):
    right = np.clip(np.nan_to_num(every(name)), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    check(integer, f"{name} x = *({name}*)&code; out[i] = ({integer})x;", right)


@pytest.mark.parametrize("name", TYPES)
def test_integers_are_rounded(check, name):
    check(name, "out[i] = (T)((int)i - 999);", rounded(INDEX.astype(np.float32) - 999, name))


def test_a_wide_integer_is_rounded_once(check):
    right = np.where(INDEX[:256] > 128, 2.0**60 + 2.0**53, 2.0**60).astype(BFLOAT16)
    check("nv_bfloat16", "out[i] = T((1ll << 60) + (1ll << 52) + i - 128);", right)


def test_bfloat16_arithmetic_keeps_subnormals(check):
    values = INDEX[:512].astype(np.uint16).view(BFLOAT16)
    body = "T x = __ushort_as_bfloat16(code); out[i] = x > T(0) ? x + x + x : x;"
    check("nv_bfloat16", body, values + values + values)


def test_bfloat16_and_its_pairs_are_shuffled(check):
    body = (
        "T x = __shfl_xor_sync(~0u, T(i), 1); nv_bfloat162 pair(x, -x);"
        "out[i] = __shfl_xor_sync(~0u, pair, 4).y;"
    )
    check("nv_bfloat16", body, (-(INDEX[:256] ^ 5).astype(np.float32)).astype(BFLOAT16))


@pytest.mark.parametrize("space", ["", "__shared__"])
@pytest.mark.parametrize("pick", ["x > 1 ? x : 1", "x < 1 ? x : 1", "fmaxf(x, 1)"])
@pytest.mark.parametrize("name", TYPES)
def test_unwritten_memory_gives_a_wrong_result(run_body, name, pick, space):
    body = f"{space} {name} unset[64]; float x = float({name}(float(unset[t]))); out[i] = {pick};"
    assert run_body(body, np.ones_like, before=HEADER).rule == "wrong-values"


@pytest.mark.parametrize("vector", ["nv_bfloat162", "__nv_fp8x2_e5m2", "__nv_fp8x4_e4m3"])
def test_a_vector_must_be_aligned(run_body, vector):
    seen = run_body(f"*({vector}*)(out + i) = *({vector}*)((char*)in + 1);", before=HEADER)
    assert (seen.outcome, "misaligned" in seen.rule) == ("fault", True)


def test_e8m0_is_not_checked_and_named(run_body):
    seen = run_body("out[i] = float(__nv_fp8_e8m0(in[i]));", before=HEADER)
    assert (seen.outcome, "e8m0" in seen.evidence.message) == ("not_checked", True)
