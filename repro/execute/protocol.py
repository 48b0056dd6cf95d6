"""What an executor is: a module with the two functions below."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from repro.model.kernel import Kernel
from repro.model.verdict import Observation, Stage

Announce = Callable[[Stage], None]


class Executor(Protocol):
    def prepare(self, kernel: Kernel, image: Path, arch: str) -> Path | Observation:
        """Once for all cells, in a build worker: the file that `run` loads, or why there is none.

        `image` is NVRTC's cubin or PTX, in a folder that the harness removes after the case.
        """

    def run(self, kernel: Kernel, prepared: Path, announce: Announce) -> Observation:
        """In a cell's worker. It announces each stage before entering it, and may hang or die."""
