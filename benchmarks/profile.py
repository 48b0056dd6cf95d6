"""Where a campaign's time goes: in each kind of request, in the coordinator, and on the whole machine."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from repro.isolate.pool import Pool
from repro.isolate.worker import Worker


class Profile:
    """Totals over every stretch of `recording`. Seconds are by the clock, unless they are named CPU."""

    def __init__(self) -> None:
        self._calls: Counter[str] = Counter()
        self._asked: dict[str, float] = Counter()  # type: ignore[assignment]
        self._served: dict[str, float] = Counter()  # type: ignore[assignment]
        self._seconds = self._own_cpu = self._machine_cpu = 0.0

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        before = time.monotonic(), time.process_time(), _busy_seconds()
        with (
            mock.patch.object(Pool, "call", self._timing(Pool.call, self._asked)),
            mock.patch.object(Worker, "call", self._timing(Worker.call, self._served)),
        ):
            yield
        self._seconds += time.monotonic() - before[0]
        self._own_cpu += time.process_time() - before[1]
        self._machine_cpu += _busy_seconds() - before[2]

    def table(self, cases: int) -> str:
        cores, each = len(os.sched_getaffinity(0)), 1000 / cases
        lines = [
            "| request | calls a case | ms a case in a worker | ms a case waiting for one |",
            "| --- | ---: | ---: | ---: |",
        ]
        for kind, served in sorted(self._served.items(), key=lambda item: -item[1]):
            waited = max(0, self._asked[kind] - served)
            lines.append(
                f"| {kind} | {self._calls[kind] / cases:.2f} | {served * each:.0f} | {waited * each:.0f} |"
            )
        return "\n".join(lines) + (
            f"\n\nCPU a case: {self._machine_cpu * each:.0f} ms, of which {self._own_cpu * each:.1f} in the "
            f"coordinator. The {cores} cores are {self._machine_cpu / cores / self._seconds:.0%} busy."
        )

    def _timing(self, call: Callable[..., Any], totals: dict[str, float]) -> Callable[..., Any]:
        def timed(owner: object, function: str, deadline: float, **arguments: Any) -> Any:
            kind, started = arguments.get("kind", function).rpartition(":")[2], time.monotonic()
            if tool := getattr(arguments.get("fields"), "sanitizer", None):
                kind = f"{kind} ({tool.tool})"
            try:
                return call(owner, function, deadline, **arguments)
            finally:
                totals[kind] += time.monotonic() - started
                self._calls[kind] += totals is self._served

        return timed


def _busy_seconds() -> float:
    """Of the cores that this process may use."""
    ours = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = (line.split() for line in Path("/proc/stat").read_text().splitlines())
    busy = sum(int(row[column]) for row in rows if row[0] in ours for column in (1, 2, 3, 6, 7))
    return busy / os.sysconf("SC_CLK_TCK")
