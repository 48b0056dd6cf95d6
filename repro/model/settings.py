"""How the harness runs."""

import os
import shutil
from dataclasses import dataclass, field
from typing import Literal, get_args

from repro.model.errors import InputError

# Here, not beside Verdict: every pytest run imports this module, and a verdict needs msgspec.
ExecutorName = Literal["gpu", "cpu"]

DEFAULT_TIMEOUT = 60.0
EXECUTOR_CHOICES = ("auto", *get_args(ExecutorName))
_MOST_JOBS = 256


def usable_cores() -> int:
    """Those that this process may run on, up to the most jobs that one harness takes."""
    return min(len(os.sched_getaffinity(0)), _MOST_JOBS)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a Harness is given. A value out of range raises InputError."""

    executor: Literal["auto"] | ExecutorName = "auto"
    tvm_python: str | None = None  # another interpreter that has TVM
    tvm_environment: tuple[tuple[str, str], ...] = ()  # variables that are set for that interpreter
    timeout: float = DEFAULT_TIMEOUT  # seconds for each stage of a case
    jobs: int = field(default_factory=usable_cores)  # cases in flight at once
    sanitize: bool = False  # a GPU's pass counts only if compute-sanitizer agrees
    device: int = 0  # among the visible GPUs, wrapping around

    def __post_init__(self) -> None:
        if self.executor not in EXECUTOR_CHOICES:
            raise InputError(
                f"the executor must be one of {', '.join(EXECUTOR_CHOICES)}, not {self.executor!r}"
            )
        if not 0 < self.timeout <= 86400:
            raise InputError("the timeout must be more than 0 seconds and at most a day")
        if not 1 <= self.jobs <= _MOST_JOBS:
            raise InputError(f"jobs must be between 1 and {_MOST_JOBS}")
        if self.tvm_python and shutil.which(self.tvm_python) is None:
            raise InputError(f"cannot run the interpreter {self.tvm_python}: there is no such program")
