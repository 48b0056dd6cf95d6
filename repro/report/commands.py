"""Running a report's command in a worker, so that it ends with the harness like any other process."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from repro.isolate.messages import Request
from repro.isolate.pool import Pool
from repro.isolate.worker import START_SECONDS

_OUTPUT_BYTES = 1 << 20  # from the start, where the first fault is


@dataclass(frozen=True)
class Ran:
    status: int | None  # negative for a signal; None if it passed its deadline
    output: str

    @property
    def ending(self) -> str:
        if self.status is None:
            return "it did not finish in time"
        if self.status < 0:
            return f"it died of {signal.Signals(-self.status).name}"
        return f"exit status {self.status}"


@dataclass(frozen=True)
class RunCommand(Request[Ran]):
    handler = f"{__name__}:in_worker"

    command: list[str]
    folder: str
    timeout: float
    environment: dict[str, str]


def run_command(
    pool: Pool, command: Sequence[str], folder: Path, timeout: float, environment: Mapping[str, str]
) -> Ran:
    request = RunCommand(list(command), str(folder), timeout, dict(environment))
    return pool.ask(request, timeout + START_SECONDS, fresh=True)


def in_worker(request: RunCommand) -> Ran:
    # A file, since a pipe would be held open by whatever the command leaves running.
    with tempfile.TemporaryFile() as log:
        try:
            done = subprocess.run(
                request.command,
                cwd=request.folder,
                env=os.environ | request.environment,
                stdout=log,
                stderr=log,
                timeout=request.timeout,
            )
            status = done.returncode
        except subprocess.TimeoutExpired:
            status = None
        return Ran(status, os.pread(log.fileno(), _OUTPUT_BYTES, 0).decode(errors="replace"))
