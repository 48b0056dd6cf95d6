"""The memory of this process and all that it started, sampled in the background."""

import contextlib
import os
import threading
import time
from pathlib import Path
from typing import Self

_SECONDS_BETWEEN_SAMPLES = 2.0


class MemoryWatch:
    """`samples` holds (time.monotonic(), MiB). Pages that forks share count once (PSS)."""

    def __init__(self) -> None:
        self.samples: list[tuple[float, float]] = []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._thread.join()

    def peak(self, start: float = 0, end: float = float("inf")) -> float:
        return max((size for at, size in self.samples if start <= at <= end), default=0)

    def _watch(self) -> None:
        while not self._done.wait(_SECONDS_BETWEEN_SAMPLES):
            self.samples.append((time.monotonic(), sum(map(_kibibytes, process_family(os.getpid()))) / 1024))


def process_family(root: int) -> list[int]:
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    family = [root]
    for pid in family:
        family += [child for child, parent in parents.items() if parent == pid]
    return family


def _kibibytes(pid: int) -> int:
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0
