"""How CuPy's errors are sorted. The errors here are made by the test, so it needs no GPU."""

import pytest

from repro.execute.gpu import _failure
from repro.model.errors import HarnessError


@pytest.mark.parametrize(
    ("message", "stage"),
    [
        ("cudaErrorMemoryAllocation: out of memory", "load"),
        ("CUDA_ERROR_OUT_OF_MEMORY: out of memory", "launch"),
        ("cudaErrorNoDevice: no CUDA-capable device is detected", "init"),
        ("cudaErrorUnknown: unknown error", "launch"),
        ("cudaErrorOperatingSystem: OS call failed", "init"),
    ],
)
def test_a_full_or_vanished_gpu_is_never_a_finding(message, stage):
    with pytest.raises(HarnessError, match="the GPU is not usable"):
        _failure(RuntimeError(message), stage)


def test_a_trap_is_the_cases():
    seen = _failure(RuntimeError("cudaErrorMisalignedAddress: misaligned address"), "launch")
    assert (seen.outcome, seen.stage) == ("fault", "launch")
