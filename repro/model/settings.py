"""How the harness runs."""

import os
import re
import shutil
from dataclasses import dataclass, field
from typing import Literal, get_args

from repro.model.errors import InputError

# Here, not beside Verdict: every pytest run imports this module, and a verdict needs msgspec.
ExecutorName = Literal["gpu", "cpu", "opencl", "oclgrind"]

TargetKind = Literal["cuda", "opencl"]

ARCH_PATTERN = r"sm_\d{2,3}[af]?"
DEFAULT_TIMEOUT = 60.0
TARGET_CHOICES = get_args(TargetKind)
EXECUTOR_CHOICES = ("auto", *get_args(ExecutorName))
_MOST_JOBS = 256
_PATIENCE = 3  # deadlines. Work that ends in fewer is slow, and would pass on a quieter machine
_MAY_BE_REMOTE = ("auto", "gpu")
_IMPLIED_TARGETS = {"opencl": "opencl", "oclgrind": "opencl"}  # by executor


def usable_cores() -> int:
    """Return the number of cores that this process may use, up to the most jobs that one harness takes."""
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
    target: TargetKind | None = None  # in place of each case's own
    arch: str | None = None  # such as sm_72, in place of each case's own
    rpc: str | None = None  # HOST:PORT of TVM's RPC server, whose GPU stands in for this machine's
    rpc_key: str | None = None  # with it, `rpc` may also be a tracker or a proxy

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
            hint = "; for a virtual environment, give its bin/python" * os.path.isdir(self.tvm_python)
            raise InputError(f"cannot run the interpreter {self.tvm_python}: there is no such program{hint}")
        if self.target not in (None, *TARGET_CHOICES):
            raise InputError(f"the target must be one of {', '.join(TARGET_CHOICES)}, not {self.target!r}")
        if self.arch is not None and not re.fullmatch(ARCH_PATTERN, self.arch, re.ASCII):
            raise InputError(f"the architecture must be a name like sm_80, not {self.arch[:40]!r}")
        if self.rpc is not None:
            host_and_port(self.rpc)
            if self.executor not in _MAY_BE_REMOTE:
                raise InputError(f"a remote GPU cannot be used with the {self.executor} executor")
        elif self.rpc_key is not None:
            raise InputError("an RPC key needs the tracker's HOST:PORT too")
        if implied := _IMPLIED_TARGETS.get(self.executor):
            if self.target not in (None, implied):
                raise InputError(f"the {self.executor} executor cannot run the target {self.target}")
            object.__setattr__(self, "target", implied)
        if self.target not in (None, "cuda") and (self.arch or self.rpc):
            raise InputError(f"{'an architecture' if self.arch else 'a remote GPU'} is for CUDA, not OpenCL")

    @property
    def hang_seconds(self) -> float:
        """How long a stage may take before it counts as hung, and not merely as slow."""
        return _PATIENCE * self.timeout

    def deadline(self, is_for_the_record: bool) -> float:
        """Return the seconds for one stage: `timeout`, or `hang_seconds` for a verdict that is kept."""
        return self.hang_seconds if is_for_the_record else self.timeout


def host_and_port(address: str) -> tuple[str, int]:
    """Split `HOST:PORT` or `[IPV6]:PORT`."""
    found = re.fullmatch(r"(?:\[([\w:.%]+)\]|([\w.-]+)):(\d{1,5})", address.strip(), re.ASCII)
    if found is None or not 0 < int(found[3]) < 65536:
        raise InputError(f"an RPC address is HOST:PORT, with a port from 1 to 65535, not {address[:80]!r}")
    return found[1] or found[2], int(found[3])
