"""From the many cases that changed to a few defects, each with one small confirmed case."""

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

_EXAMINED_ALIKE = 6  # cases in a row with one symptom and no new culprit; the rest of those are only counted


@dataclass
class Defect:
    """`changes` are the simplest first. Once it is settled, the first is shrunk and confirmed."""

    culprit: Culprit
    changes: list[Change] = field(default_factory=list)
    is_shrunk: bool = False  # no edit was left to try

    @property
    def key(self) -> Hashable:
        """One changed step is one defect, whatever it breaks. Otherwise the damage counts too."""
        cause, verdict = self.culprit.cause, self.changes[0].failing.verdict
        if cause is None:
            return verdict.symptom or verdict.step
        return (cause.kind, cause.name) if self.culprit.is_changed else cause


def joined(defects: Iterable[Defect]) -> list[Defect]:
    """One for each key. A step that was seen to change also takes the cases that were only traced to it."""
    kept: dict[Hashable, Defect] = {}
    for defect in sorted(defects, key=lambda defect: not defect.culprit.is_changed):
        cause = defect.culprit.cause
        of_its_step = kept.get((cause.kind, cause.name)) if cause else None
        if (twin := of_its_step or kept.setdefault(defect.key, defect)) is not defect:
            twin.changes += defect.changes
    return list(kept.values())


class Examiner:
    """For the changes of one direction. Those that do not hold up when tried again end in `unsteady`."""

    def __init__(self, builds: Builds, shrink_seconds: float, tell: Callable[[str], None]) -> None:
        self._builds, self._seconds, self._tell = builds, shrink_seconds, tell
        self.unsteady: list[Change] = []
        self.unexamined = 0

    def defects_among(self, changes: Iterable[Change]) -> list[Defect]:
        settled = []
        for found in self._group(sorted(changes, key=_simplicity)):
            self._tell(f"shrinking one of {len(found.changes)} cases")
            settled.append(self._settle(found))
        return sorted(joined(filter(None, settled)), key=lambda defect: -len(defect.changes))

    def _group(self, changes: list[Change]) -> list[Defect]:
        groups: dict[Hashable, Defect] = {}
        barren: Counter[object] = Counter()
        jobs = self._builds.new.settings.jobs
        with ThreadPoolExecutor(jobs) as threads:
            while changes:
                self._tell(f"finding the causes of {len(changes)} cases")
                batch, changes = changes[:jobs], changes[jobs:]
                for change, found in zip(batch, threads.map(self._examined, batch), strict=True):
                    symptom = change.failing.verdict.symptom
                    barren[symptom] = barren[symptom] + 1 if found.key in groups else 0
                    groups.setdefault(found.key, Defect(found.culprit)).changes += found.changes
                wanted = [it for it in changes if barren[it.failing.verdict.symptom] < _EXAMINED_ALIKE]
                self.unexamined += len(changes) - len(wanted)
                changes = wanted
        return list(groups.values())

    def _examined(self, change: Change) -> Defect:
        harness, failing = change.fails_on, change.failing
        verdict = cross_check.clearest(
            failing.verdict, lambda: harness.on_second_device(change.case, fresh=False)
        )
        failing = harness.with_cause(dataclasses.replace(failing, verdict=verdict))
        change = dataclasses.replace(change, failing=failing)
        return Defect(culprit_of(self._builds, change), [change])

    def _settle(self, found: Defect) -> Defect | None:
        """None if none of its cases holds up."""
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
