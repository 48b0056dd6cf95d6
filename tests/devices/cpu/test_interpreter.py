"""The interpreter must see what the compiled kernel sees, or leave the kernel to the compiler."""

import random
from pathlib import Path

import msgspec
import numpy as np
import pytest
from matrix_kernels import Place, product

from repro import Buffer, Kernel, Launch, Scalar, Values
from repro.devices.cpu import interpreting, session
from repro.devices.cpu.build import build_program
from repro.devices.cpu.compiler import runtime_library
from repro.devices.cpu.messages import HostProgram
from repro.devices.cpu.running import run_program
from repro.devices.folder import HOST_PROGRAM
from repro.devices.poison import FIRST_POISON
from repro.model.casefile import read_record

STORE = Path(__file__).parents[3] / "suites" / "regressions"
PRELUDE = """#include <cuda_fp16.h>
#include <cuda_bf16.h>
#define uint unsigned int
#define uchar unsigned char
#define ushort unsigned short
__device__ half max(half a, half b) { return __hgt(__half(a), __half(b)) ? a : b; }
__device__ nv_bfloat16 max(nv_bfloat16 a, nv_bfloat16 b) { return __hgt(a, b) ? a : b; }
"""
INTEGERS = ("bool", "signed char", "uchar", "short", "ushort", "int", "uint", "int64_t", "uint64_t")
NARROW, FLOATS = ("half", "nv_bfloat16"), ("float", "double")
LEAVES = ("a[t]", "a[31 - t]", "(a[t] * 0x1.8p+9f)", "(t * 77777777)", "-3", "5u", "0xdeadbeef", "1.5e-01")


def program_in(folder):
    return msgspec.json.decode((folder / HOST_PROGRAM).read_bytes(), type=HostProgram)


@pytest.fixture
def both(tmp_path):
    def both(kernel):
        """What the interpreter sees, once the compiled kernel has seen the same."""
        seen = []
        for quick in (False, True):
            assert build_program(kernel, tmp_path, "sm_90", by_tvm=True, quick=quick).outcome == "pass"
            seen.append(run_program(kernel, tmp_path))
        assert program_in(tmp_path).library is None
        assert seen[0] == seen[1]
        return seen[1]

    return both


def copying(body, prelude=PRELUDE):
    """Two blocks of 64 threads, which should copy `a` to `b`."""
    source = (
        f'{prelude}extern "C" __global__ void k(float* a, float* b, int n) {{\n'
        f"int t = ((int)threadIdx.x); int i = ((int)blockIdx.x) * 64 + t;\n{body}\n}}"
    )
    buffers = (Buffer("a", "input", "float32", (128,)), Buffer("b", "output", "float32", (128,)))
    kernel = Kernel(
        source, buffers, (Launch("k", ("a", "b", Scalar("int32", 3)), (2, 1, 1), (64, 1, 1), 256),)
    )
    return kernel.expecting([kernel.input_arrays()["a"]])


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (
            "/* two\nlines */\n#pragma unroll\nfor (int j = 0; j < n; ++j) { b[i] = a[i] + (float)(2 - j); }",
            None,
        ),
        ("if (t < 16) { *(float4*)(b + (i + 3 * t)) = *(float4*)(a + (i + 3 * t)); }", None),
        ("float2 v; v.x = a[i]; ((float2*)(&v))->y = v.x; b[i] = v.y;", None),
        ("b[i] = __shfl_sync(__activemask(), a[i ^ 1], t ^ 1, 32);", None),
        ("if (t < 8) { *(float2*)(b + i) = make_float2(a[i], a[i]); }", "misaligned-access"),
        ("alignas(64) float own[4]; *(float2*)(own + 1) = *(float2*)a; b[i] = a[i];", "misaligned-access"),
        ("\n\nb[i] = a[i + 1];", "out-of-bounds-read"),
        ("alignas(64) float own[2]; own[n] = a[i]; b[i] = a[i];", "out-of-bounds-write"),
        ("extern __shared__ __align__(64) float s[]; s[t + 1] = a[i];", "out-of-bounds-write"),
        ("b[i] = a[i]; a[i] = 0x1p+8f;", "out-of-bounds-write"),
        ("__shared__ alignas(64) float s[64]; s[t ^ 33] = a[i ^ 33];\nb[i] = s[t];", "shared-race"),
        ("b[t] = a[i];", "global-race"),
        ("if (t < 5) { __syncthreads(); } else {\n__syncthreads(); }", "barrier-divergence"),
        ("float sum; b[i] = sum + a[i];", "wrong-values"),
        ("alignas(64) float own[1]; b[i] = own[0] > a[i] ? own[0] : a[i];", "wrong-values"),
        ("alignas(64) float own[1]; b[i] = max(own[0], a[i]);", "wrong-values"),
    ],
)
def test_it_finds_each_fault_with_the_same_evidence(both, body, rule):
    seen = both(copying(body))
    assert (seen.outcome, seen.rule) == ("fault" if rule else "pass", rule)


@pytest.mark.parametrize("index", ["i / (n - 3)", "i >> (n + 29)"])
def test_it_does_not_check_what_a_gpu_leaves_undefined(both, index):
    assert both(copying(f"b[i] = a[{index}];")).outcome == "not_checked"


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"sums": "float16", "shape": (8, 32, 16), "a": Place("shared", "col")}, "pass"),
        ({"factors": "int8", "sums": "int32", "shape": (32, 8, 16), "d": Place("shared", "col")}, "pass"),
        ({"factors": "bfloat16", "b": Place("global", "col", padding=8)}, "pass"),
        ({"a": Place("shared", padding=4)}, "fault"),
        ({"edit": ("wmma::mma", "wmma::fill_fragment(fc[0], 0x1p+1f); wmma::mma")}, "fault"),
    ],
)
def test_it_runs_wmma(both, changes, outcome):
    assert both(product(**changes)).outcome == outcome


def test_it_agrees_on_the_stored_kernels(both):
    records = map(read_record, sorted(STORE.glob("*.repro.json"))[::2])
    kernels = [each.frozen for each in records if not str(each.signature).startswith("resource_limit")]
    runtime = str(runtime_library())
    known = [each for each in kernels if each and interpreting.interpreted_program(each, runtime, "sm_90")]
    assert sum(both(each).outcome == "fault" for each in known) >= 8


def expression(draw, type_, depth):
    """A random expression of that type. No divisor is zero, and no shift too wide."""
    if not depth:
        return f"(({type_}){draw.choice(LEAVES)})"
    left, right = (expression(draw, type_, depth - 1) for _ in range(2))
    other = draw.choice([*INTEGERS[: -2 if type_ == "nv_bfloat16" else None], *NARROW, *FLOATS])
    test = (
        f"({expression(draw, other, depth - 1)} {draw.choice(['<', '<=', '==', '!=', '>', '>='])} ({other})2)"
    )
    forms = [
        f"({left} {draw.choice('+-*')} {right})",
        f"(-{left})",
        f"max({left}, {right})",
        f"(({type_}){expression(draw, other, depth - 1)})",
        f"({draw.choice([test, f'!{test}', f'{test} && t < 9 || t > 20'])} ? {left} : {right})",
        f"({left} / ({type_})(t + 1))",
    ]
    if type_ in INTEGERS:
        mixed = expression(draw, draw.choice(INTEGERS), depth - 1)
        forms += [f"({left} {draw.choice('&|^+<')} {mixed})", f"({left} % (t + 1))", f"(~{left})"]
        forms += [f"({left} {draw.choice(['<<', '>>'])} t)", f"({left} + {right} * {mixed} - 7 >> 1)"]
    elif type_ in NARROW:
        forms.append(f"{draw.choice(['hexp', 'hsqrt', 'hrsqrt', 'hlog', '__habs', 'hfloor'])}({left})")
    else:
        forms.append(
            f"{draw.choice(['expf', '__expf', 'sqrtf', 'rsqrtf', 'tanhf', 'erff', 'ceilf'])}({left})"
        )
    return f"(({type_}){draw.choice(forms)})"


@pytest.mark.parametrize("seed", range(2))
def test_it_computes_random_expressions_as_the_compiled_kernel_does(tmp_path, seed):
    draw = random.Random(seed)
    types = [*INTEGERS, *NARROW, *FLOATS] * 12
    lines = [
        f"{'whole' if each in INTEGERS else 'real'}[{32 * row} + t] = {expression(draw, each, 2)};"
        for row, each in enumerate(types)
    ]
    head = (
        'extern "C" __global__ void k(float* a, int64_t* whole, double* real) { int t = ((int)threadIdx.x);'
    )
    buffers = (
        Buffer("a", "input", "float32", (32,), Values(-900, 900, divisor=7)),
        Buffer("whole", "output", "int64", (len(lines), 32)),
        Buffer("real", "output", "float64", (len(lines), 32)),
    )
    launch = Launch("k", ("a", "whole", "real"), block=(32, 1, 1))
    kernel, results = Kernel("\n".join([PRELUDE, head, *lines, "}"]), buffers, (launch,)), []
    for quick in (False, True):
        assert build_program(kernel, tmp_path, "sm_90", by_tvm=True, quick=quick).evidence.message == ""
        report, memory = session.execute(kernel, program_in(tmp_path), FIRST_POISON, ("output", "workspace"))
        assert not report.stop
        results.append(memory)
    assert program_in(tmp_path).library is None
    for name in ("whole", "real"):
        for line, compiled, interpreted in zip(lines, results[0][name], results[1][name], strict=True):
            assert np.array_equal(compiled, interpreted, equal_nan=True), line


@pytest.mark.parametrize(
    "kernel",
    [
        copying("b[i] = 0; b[i] += a[i];"),
        copying("b[i] = a[i]; // a remark"),
        copying("int whole = a[i]; b[i] = whole;"),
        copying("__shared__ float loose[64]; loose[t] = a[i]; b[i] = loose[t];"),
        copying("b[i] = a[i]; if (t < 0) { int i = 0; b[i] = 0; }"),
        copying("b[i] = " + "(" * 220 + "a[i]" + ")" * 220 + ";"),
        copying("b[i] = (float)max((half)a[i], (half)99);", PRELUDE.replace("__hgt(__half", "__hlt(__half")),
    ],
    ids=["operator", "comment", "no cast", "alignment", "shadow", "deep", "another prelude"],
)
def test_what_it_does_not_know_is_compiled(tmp_path, kernel):
    build_program(kernel, tmp_path, "sm_90", by_tvm=True, quick=True)
    assert program_in(tmp_path).library
    assert run_program(kernel, tmp_path).outcome == "pass"


def test_no_start_of_a_source_is_taken_for_a_whole_one(tmp_path):
    kernel = product()
    build_program(kernel, tmp_path, "sm_90", by_tvm=True, quick=True)
    source = kernel.source[kernel.source.index("extern") :] + " /* the end */"
    ends = [
        end
        for end in range(1, len(source))
        if session.read_kernels(program_in(tmp_path).runtime, source[:end])
    ]
    assert {source[:end].strip() for end in ends} == {source.removesuffix(" /* the end */")}


def test_a_long_kernel_is_compiled_after_all(tmp_path):
    kernel = copying("for (int j = 0; j < 5000; ++j) { b[i] = a[i + (j == 4999 && i == 127)]; }")
    build_program(kernel, tmp_path, "sm_90", by_tvm=True, quick=True)
    assert program_in(tmp_path).library is None
    assert run_program(kernel, tmp_path).rule == "out-of-bounds-read"
    assert program_in(tmp_path).library
