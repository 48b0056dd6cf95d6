"""Dedup for a comparison: group the changed cases into defects, each with one small confirmed case."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from repro.check import cross_check
from repro.compare.builds import Builds
from repro.compare.differential import Change, check, confirmed, is_steady, passes
from repro.compare.divergence import Culprit, culprit_of
from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.model.case import Case
from repro.model.complexity import complexity
from repro.model.errors import CaseError
from repro.reduce.reduction import reduce_accepted, reduce_case

_MOST_REPEATS = 6  # cases in a row with one symptom and no new culprit; further ones are only counted


@dataclass
class Defect:
    """The changed cases that have one culprit, the simplest first. Dedup shrinks and confirms the first."""

    culprit: Culprit
    changes: list[Change] = field(default_factory=list)
    is_shrunk: bool = False  # no edit was left to try

    @property
    def key(self) -> Hashable:
        """The dedup key: the step alone if it is known to have changed, else the cause, else the symptom."""
        cause, verdict = self.culprit.cause, self.changes[0].failing.verdict
        if cause is None:
            return verdict.symptom or verdict.step
        return (cause.kind, cause.name) if self.culprit.is_changed else cause


def joined(defects: Iterable[Defect]) -> list[Defect]:
    """Merge defects that have one key. A step known to have changed also takes all cases traced to it."""
    kept: dict[Hashable, Defect] = {}
    for defect in sorted(defects, key=lambda defect: not defect.culprit.is_changed):
        cause = defect.culprit.cause
        of_its_step = kept.get((cause.kind, cause.name)) if cause else None
        if (twin := of_its_step or kept.setdefault(defect.key, defect)) is not defect:
            twin.changes += defect.changes
    return list(kept.values())


class Deduplicator:
    """Groups regressions, or fixes, into defects. Changes that do not repeat are collected in `unsteady`."""

    def __init__(self, builds: Builds, shrink_seconds: float, tell: Callable[[str], None]) -> None:
        self._builds, self._seconds, self._tell = builds, shrink_seconds, tell
        self.unsteady: list[Change] = []
        self.unexamined = 0

    def defects_among(self, changes: Iterable[Change]) -> list[Defect]:
        """Return the confirmed defects behind the changes, the one with most cases first."""
        defects = map(self._shrunk_and_confirmed, self._group(sorted(changes, key=_simplicity)))
        return sorted(joined(filter(None, defects)), key=lambda defect: -len(defect.changes))

    def _group(self, changes: list[Change]) -> list[Defect]:
        groups: dict[Hashable, Defect] = {}
        repeats: Counter[object] = Counter()
        jobs = self._builds.new.settings.jobs
        with ThreadPoolExecutor(jobs) as threads:
            while changes:
                self._tell(f"finding the causes of {len(changes)} cases")
                batch, changes = changes[:jobs], changes[jobs:]
                for change, found in zip(batch, threads.map(self._traced, batch), strict=True):
                    symptom = change.failing.verdict.symptom
                    repeats[symptom] = repeats[symptom] + 1 if found.key in groups else 0
                    groups.setdefault(found.key, Defect(found.culprit)).changes += found.changes
                wanted = [it for it in changes if repeats[it.failing.verdict.symptom] < _MOST_REPEATS]
                self.unexamined += len(changes) - len(wanted)
                changes = wanted
        return list(groups.values())

    def _traced(self, change: Change) -> Defect:
        harness, failing = change.fails_on, change.failing
        verdict = cross_check.clearest(
            failing.verdict, lambda: harness.on_second_device(change.case, fresh=False)
        )
        failing = harness.with_cause(dataclasses.replace(failing, verdict=verdict))
        change = dataclasses.replace(change, failing=failing)
        return Defect(culprit_of(self._builds, change), [change])

    def _shrunk_and_confirmed(self, found: Defect) -> Defect | None:
        """Return the defect with a shrunk, confirmed first case, or None if none of its changes repeats."""
        self._tell(f"shrinking one of {len(found.changes)} cases")
        for at, change in enumerate(found.changes):
            if is_steady(self._builds, change):
                shrunk, finished = self._shrunk(change)
                for candidate in [shrunk, change] if shrunk.case != change.case else [change]:
                    steady = candidate is change or is_steady(self._builds, candidate)
                    if steady and (sure := confirmed(self._builds, candidate)):
                        changes = [sure, *found.changes[at + 1 :]]
                        is_shrunk = finished and sure.case == shrunk.case
                        return Defect(culprit_of(self._builds, sure), changes, is_shrunk)
            self.unsteady.append(change)
        return None

    def _shrunk(self, change: Change) -> tuple[Change, bool]:
        harness, failing = change.fails_on, change.failing
        if failing.verdict.fault == "timeout":  # each try would cost a deadline
            return change, False
        other = self._builds.other_than(harness)

        def still_passes(case: Case) -> bool:
            try:
                return passes(other, case)
            except CaseError:
                return False

        def is_still_refused(case: Case) -> bool:
            if not still_passes(case):
                return False
            verdict = check(harness, case).verdict
            return (verdict.outcome, verdict.step) == ("rejected", failing.verdict.step)

        if failing.verdict.outcome == "rejected":
            case, finished = reduce_accepted(other, change.case, is_still_refused, self._seconds)
            return Change(case, check(harness, case), harness), finished
        reduction = reduce_case(harness, failing, self._seconds, asked=change.case, admits=still_passes)
        case = reduction.asked or reduction.best.case
        return Change(case, reduction.best, harness), reduction.finished


def _simplicity(change: Change) -> tuple[bool, bool, tuple[int, ...]]:
    return change.failing.verdict.fault == "timeout", lets_tvm_choose(change.case), complexity(change.case)
