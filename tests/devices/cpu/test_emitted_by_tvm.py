"""What TVM really emits for narrow floats, mathematical functions, sorts and scans."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from repro.devices.cpu.build import build_program
from repro.devices.cuda.toolchain.entries import parameter_counts
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.model.kernel import Buffer, Kernel, Launch, Values

# The codes of positive finite numbers that every other type here can hold.
CODES = {
    "float32": Values(0x3A000000, 0x43D00000),
    "float16": Values(1, 0x5E80),
    "bfloat16": Values(0x3A00, 0x43D0),
    "float8_e4m3fn": Values(1, 0x7E),
    "float8_e5m2": Values(1, 0x7B),
}
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


@pytest.fixture(scope="module")
def emitted():
    script = Path(__file__).with_name("emitted_by_tvm.py")
    environment = os.environ | {"TVM_COMPILE_FORCE_FALLBACK": "1"}
    return json.loads(subprocess.check_output([sys.executable, script], env=environment))


def kernel_for(source, given, right, threads, blocks=1):
    """Its buffers hold the numbers' codes, so every bit is compared."""
    a = Buffer("a", "input", f"uint{8 * np.dtype(given).itemsize}", (256,), CODES[given])
    made = right(Kernel(source, (a,), ()).input_arrays()["a"].view(given))
    b = Buffer("b", "output", f"uint{8 * made.itemsize}", made.shape)
    launch = Launch("main_kernel", ("a", "b"), (blocks, 1, 1), (threads, 1, 1))
    return Kernel(source, (a, b), (launch,)).expecting([made.view(b.dtype)])


@pytest.mark.parametrize(("wide", "lanes"), [("float32", 1), ("float32", 4), ("float16", 2), ("float16", 4)])
@pytest.mark.parametrize("narrow", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_casts_both_ways(execute, emitted, narrow, wide, lanes):
    for given, made in ((narrow, wide), (wide, narrow)):
        source = emitted[f"{given} {made} {lanes}"]
        kernel = kernel_for(source, given, lambda a, to=made: a.astype("float32").astype(to), 256 // lanes)
        seen = execute(kernel)
        assert seen.outcome == "pass", seen.evidence


@pytest.mark.parametrize("lanes", [1, 2, 4, 8])
def test_bfloat16_arithmetic_rounds_each_step(execute, emitted, lanes):
    def right(a):
        three = BFLOAT16.type(3)
        return np.maximum(a * a - three, np.minimum(a / three, three) + a)

    seen = execute(kernel_for(emitted[f"arithmetic {lanes}"], "bfloat16", right, 256 // lanes))
    assert seen.outcome == "pass", seen.evidence


@pytest.mark.parametrize(("name", "combine"), [("sum", np.add), ("max", np.maximum)])
def test_bfloat16_is_reduced_across_threads(execute, emitted, name, combine):
    def right(a):
        rows = a.reshape(8, 32)
        while rows.shape[1] > 1:
            rows = combine(*np.split(rows, 2, axis=1))
        return rows.ravel()

    seen = execute(kernel_for(emitted[name], "bfloat16", right, 32, 8))
    assert seen.outcome == "pass", seen.evidence


@pytest.mark.parametrize(
    "name",
    [
        *(f"functions of {dtype}" for dtype in ("float32", "float16", "bfloat16", "uint64")),
        *("sort", "argsort", "topk", "cumsum"),
    ],
)
def test_it_builds_for_the_host_as_for_a_gpu(emitted, tmp_path, name):
    counts = parameter_counts(compile_source(emitted[name], "sm_90", "ptx", slim=True).image)
    launches = tuple(Launch(function, ("a",) * count) for function, count in counts.items())
    kernel = Kernel(emitted[name], (Buffer("a", "input", "int8", (1,)),), launches)
    built = build_program(kernel, tmp_path, "sm_90")
    assert built.outcome == "pass", built.evidence


@pytest.mark.parametrize("name", ["float8_e4m3fn float16 4", "float32 float8_e5m2 2", "arithmetic 4"])
def test_the_slim_headers_suffice_and_leave_the_ptx_unchanged(emitted, name):
    slim, full = (compile_source(emitted[name], "sm_90", "ptx", slim=flag).image for flag in (True, False))
    assert b"integral_constant" in full and b"integral_constant" not in slim
    traits = re.compile(rb"(?m)^\.global .* _ZN\S*4cuda3std.*$")  # constants that no kernel reads
    assert traits.sub(b"", slim).split() == traits.sub(b"", full).split()
