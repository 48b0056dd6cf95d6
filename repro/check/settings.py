"""How the harness runs."""

import os
from dataclasses import dataclass, field
from typing import Literal

from repro.model.errors import InputError

DEFAULT_TIMEOUT = 60.0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True, kw_only=True)
class Settings:
    executor: Literal["auto", "gpu", "cpu"] = "auto"
    tvm_python: str | None = None  # another interpreter that has TVM
    timeout: float = DEFAULT_TIMEOUT  # seconds for each stage of a case
    jobs: int = field(default_factory=usable_cores)  # cases in flight at once
    sanitize: bool = False  # ask compute-sanitizer even where the GPU run passes
    device: int = 0  # among the visible GPUs, wrapping around

    def __post_init__(self) -> None:
        if self.executor not in ("auto", "gpu", "cpu"):
            raise InputError(f"the executor must be auto, gpu or cpu, not {self.executor!r}")
        if not 0 < self.timeout <= 86400:
            raise InputError("the timeout must be more than 0 seconds and at most a day")
        if not 1 <= self.jobs <= 256:
            raise InputError("jobs must be between 1 and 256")
