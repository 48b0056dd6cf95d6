"""Shrinking a failing record, and finding the nearest that passes, whichever tuner wrote it."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from repro.compilers.tvm.old_tvm import Size
from repro.model.errors import CaseError, InputError
from repro.triage.replay.old.records import OldRecord
from repro.triage.replay.old.running import RecordRunner, Run

_MOST_NEIGHBOURS = 40


class Edits(Protocol):
    """How one tuner's records are changed. `size` counts a record's `unit`s."""

    unit: str

    def size(self, record: OldRecord) -> int: ...
    def simpler(self, record: OldRecord) -> Iterator[OldRecord]: ...
    def neighbours(self, record: OldRecord) -> Iterator[OldRecord]: ...
    def changes(self, before: OldRecord, after: OldRecord) -> tuple[str, ...]: ...


class Search:
    """The clock is read between runs. What it returns was confirmed in a new process."""

    def __init__(self, runner: RecordRunner, edits: Edits, failing: Run) -> None:
        self._runner, self._edits, self._failing = runner, edits, failing

    def nearest_passing(self, seconds: float) -> Run | None:
        neighbours = itertools.islice(self._edits.neighbours(self._failing.record), _MOST_NEIGHBOURS)
        runs = self._runs(neighbours, self._failing.size, time.monotonic() + seconds)
        return self._first_confirmed(runs, lambda run: run.verdict.outcome == "pass")

    def shrunk(self, seconds: float) -> Run | None:
        """The simplest record that was reached with the same symptom, on one tile if that shows it."""
        deadline = time.monotonic() + seconds
        on_one_tile = self._runs([self._failing.record], "least", deadline)
        reached = [next(filter(self._fails_alike, on_one_tile), self._failing)]
        tried, place = {reached[0].record.line}, 0
        while time.monotonic() < deadline:
            # Going on from the last edit that worked leaves those that just failed for the end.
            candidates = list(self._edits.simpler(reached[-1].record))
            fresh = (each for each in candidates[place:] + candidates[:place] if each.line not in tried)
            for run in self._runs(fresh, reached[0].size, deadline):
                tried.add(run.record.line)
                if self._fails_alike(run):
                    reached.append(run)
                    place = candidates.index(run.record)
                    break
            else:
                break
        return self._first_confirmed(reversed(reached[1:]), self._fails_alike)

    def _fails_alike(self, run: Run) -> bool:
        return run.verdict.symptom == self._failing.verdict.symptom

    def _runs(self, records: Iterable[OldRecord], size: Size, deadline: float) -> Iterator[Run]:
        for record in records:
            if time.monotonic() >= deadline:
                return
            try:
                yield self._runner.check(record, size)
            except (InputError, CaseError):
                continue

    def _first_confirmed(self, runs: Iterable[Run], is_wanted: Callable[[Run], bool]) -> Run | None:
        return next(filter(is_wanted, map(self._runner.confirmed, filter(is_wanted, runs))), None)
