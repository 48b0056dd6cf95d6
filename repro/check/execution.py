"""What was observed of one kernel before it is judged, and a cache of those observations."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from repro.devices.protocol import Runs
from repro.model.cell import FORK_AFTER_CUDA, Cell
from repro.model.verdict import ExecutorName, Observation, not_checked

WORST_FIRST = ("fault", "rejected", "not_checked", "pass")
_NOT_OFFERED = not_checked("this cell needs a GPU in this machine, and the gpu executor")


@dataclass
class Execution:
    """A kernel's runs by cell, or what `stopped` it before any. A cell that is not offered has no runs."""

    stopped: Observation | None = None
    runs: Runs = field(default_factory=dict)
    inspections: dict[str, Observation] = field(default_factory=dict)
    executor: ExecutorName | None = None  # the device whose runs these are
    checks: tuple[str, ...] = ()  # as in a Verdict
    is_doubtful: bool = False  # a warm run hung or died, and nothing shows that the kernel is the cause
    deciding_set: int = 0  # among the kernel's input sets: the one that these runs had
    skipped_sets: dict[int, str] = field(default_factory=dict)  # those that gave no answer, with why

    @property
    def is_clean(self) -> bool:
        """Whether the runs passed, and no inspection found a fault."""
        return self.deciding().outcome == "pass" and not self.has_fault

    @property
    def has_fault(self) -> bool:
        return any(seen.outcome == "fault" for seen in (self.deciding(), *self.inspections.values()))

    def deciding(self, selected: str | None = None) -> Observation:
        """Return the worst run of the selected cell, or of all cells but fork:cuda, which always fails."""
        if self.stopped is not None:
            return self.stopped
        if selected is not None:
            return worst(self.runs[Cell.parse(selected)])
        return worst(seen for cell, row in self.runs.items() if cell != FORK_AFTER_CUDA for seen in row)


def worst(observations: Iterable[Observation]) -> Observation:
    return min(observations, key=lambda seen: WORST_FIRST.index(seen.outcome), default=_NOT_OFFERED)


_MOST = 8192  # a few hundred bytes each


class Memo:
    """A thread-safe cache of the latest warm executions, so that a campaign runs no kernel twice."""

    def __init__(self) -> None:
        self._executions: OrderedDict[bytes, Execution] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def key(*asked: object) -> bytes:
        return hashlib.blake2b(msgspec.json.encode(asked)).digest()

    def get(self, key: bytes) -> Execution | None:
        with self._lock:
            return self._executions.get(key)

    def keep(self, key: bytes, execution: Execution) -> None:
        with self._lock:
            self._executions[key] = execution
            if len(self._executions) > _MOST:
                self._executions.popitem(last=False)
