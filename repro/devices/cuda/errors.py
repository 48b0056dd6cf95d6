"""Sorting CUDA's errors into those that a kernel can cause and those of the machine."""

from cupy.cuda import driver, runtime

from repro.model.errors import HarnessError
from repro.model.verdict import Evidence, Observation, Stage

CUDA_ERRORS = (runtime.CUDARuntimeError, driver.CUDADriverError)
# The driver and the runtime give these the same numbers.
INVALID_VALUE, NOT_FOUND = 1, 500
_NOT_INITIALISED = 3  # in a fork of a process that has used CUDA
_BAD_IMAGE = {209, 218, 222}  # no binary for this GPU, invalid PTX, unsupported PTX version
_BAD_RUN = {700, 701, 702, 710, *range(714, 720)}  # traps, assertions, the watchdog, too many registers
_CAUSED_BY_KERNELS: dict[Stage, set[int]] = {
    "init": {_NOT_INITIALISED},
    "load": _BAD_IMAGE,
    "launch": _BAD_IMAGE | _BAD_RUN,  # a lazy driver loads at the launch
}


def error_text(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def as_fault(status: int, message: str, stage: Stage) -> Observation:
    """Return the error as the kernel's fault. Raise HarnessError if no kernel can cause it at this stage."""
    if status not in _CAUSED_BY_KERNELS.get(stage, ()):
        raise HarnessError(f"the GPU failed at the stage {stage}: {message}")
    return Observation("fault", stage, evidence=Evidence(message))
