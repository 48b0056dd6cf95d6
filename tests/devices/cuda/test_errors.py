"""How CUDA's errors are sorted, by the numbers in its own header. No GPU is needed."""

import re

import pytest

from repro.compilers.diagnosis import RULES
from repro.devices.cuda.errors import as_fault
from repro.devices.cuda.probe import why_unusable
from repro.devices.cuda.toolchain.headers import include_directories
from repro.model.errors import HarnessError
from repro.model.machine import Gpu

HEADER = (include_directories()[0] / "cuda.h").read_text()
ERRORS = {name: int(number) for name, number in re.findall(r"CUDA_ERROR_(\w+) += (\d+)", HEADER)}


def is_a_fault(name, stage):
    try:
        return as_fault(ERRORS[name], f"CUDA_ERROR_{name}", stage).outcome == "fault"
    except HarnessError:
        return False


def test_only_what_a_kernel_can_cause_is_a_fault():
    faults = {
        stage: {name for name in ERRORS if is_a_fault(name, stage)} for stage in ("init", "load", "launch")
    }
    assert faults["init"] == {"NOT_INITIALIZED"}
    assert faults["load"] == {"NO_BINARY_FOR_GPU", "INVALID_PTX", "UNSUPPORTED_PTX_VERSION"}
    assert faults["launch"] - faults["load"] == {
        *("ILLEGAL_ADDRESS", "LAUNCH_OUT_OF_RESOURCES", "LAUNCH_TIMEOUT", "ASSERT", "HARDWARE_STACK_ERROR"),
        *(
            "ILLEGAL_INSTRUCTION",
            "MISALIGNED_ADDRESS",
            "INVALID_ADDRESS_SPACE",
            "INVALID_PC",
            "LAUNCH_FAILED",
        ),
    }
    assert all(RULES.match(f"CUDA_ERROR_{name}") for name in faults["launch"] | faults["init"])


def test_an_error_that_no_header_lists_is_the_machines():
    with pytest.raises(HarnessError, match="a new error"):
        as_fault(12345, "a new error", "launch")


@pytest.mark.parametrize(
    ("arch", "mode", "has_mps", "cause"),
    [
        ("sm_90", 0, False, None),
        ("sm_90", 3, True, None),
        ("sm_90", 3, False, "EXCLUSIVE_PROCESS.*MPS"),
        ("sm_90", 2, False, "PROHIBITED"),
        ("sm_37", 0, False, "cannot build for sm_37"),
        ("sm_990", 0, False, "is sm_990"),
    ],
)
def test_a_gpu_that_cannot_be_used_says_why(arch, mode, has_mps, cause):
    why = why_unusable(Gpu("card", arch, (13, 0), 1, "0"), mode, has_mps)
    assert re.search(cause, str(why)) if cause else why is None
