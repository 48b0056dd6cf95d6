"""Running one of a report's commands, so that nothing of it outlives the deadline or us."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from repro.isolate.lifeline import kill_group

_OUTPUT_BYTES = 1 << 20  # from the start, where the first fault is
# The shell leads the group, and kills it when the pipe on descriptor 3 closes: however we end.
_WATCHED = 'exec 3<&0 </dev/null; ulimit -c 0; (read _ <&3; kill -KILL 0) & exec "$@" 3<&-'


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


def run_command(command: Sequence[str], folder: Path, timeout: float, environment: Mapping[str, str]) -> Ran:
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", *command],
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process:
            status = None
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    status = process.wait(timeout)
            finally:
                kill_group(process.pid)
        return Ran(status, os.pread(log.fileno(), _OUTPUT_BYTES, 0).decode(errors="replace"))
