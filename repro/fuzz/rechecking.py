"""Running the stored cases again before a campaign, so that a fixed one does not hide a new defect."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from generators.drawing import redraw
from generators.families import Family
from repro.check import cross_check
from repro.check.harness import Harness
from repro.fuzz.events import AnyEvent, Fixed, Remark, Returned
from repro.fuzz.failure import CHOICES
from repro.fuzz.known import Known
from repro.isolate.threads import cancelling_pool
from repro.model.case import Case
from repro.model.errors import CaseError, InputError
from repro.model.plan import Plan
from repro.model.record import Record, expectations_of, release_order
from repro.model.verdict import Verdict
from repro.store.dedup import fault_of, is_open, is_own_kernel, same_defect, still_fails, title_of
from repro.store.expectations import may_change, recheck


class Rechecker:
    """Emits each fix and return of a stored case, and updates `known` to match."""

    def __init__(
        self, harness: Harness, plan: Plan, known: Known, emit: Callable[[AnyEvent], object]
    ) -> None:
        self._harness, self._plan, self._known, self._emit = harness, plan, known, emit

    def recheck(self, stored: Mapping[str, Record], families: Sequence[Family]) -> None:
        stored = {path: record for path, record in stored.items() if self._is_run_as_stored(record.case)}
        self._recheck_defects(stored)
        own = {family.name: family for family in families if not family.is_built_in}
        for path, record in stored.items():
            family = own.get(str(record.provenance.get("family")))
            if family and is_own_kernel(record) and still_fails(record, self._harness.tvm.release):
                self._recheck_own_kernel(path, record, family)

    def _recheck_defects(self, stored: Mapping[str, Record]) -> None:
        """Run TVM's stored defects; by default only if the campaign has as many cases or seconds."""
        release, plan = self._harness.tvm.release, self._plan
        stored = {path: record for path, record in stored.items() if may_change(record, release)}
        if not (len(stored) <= (plan.cases or plan.seconds or 0) if plan.recheck is None else plan.recheck):
            return
        with cancelling_pool(self._harness.settings.jobs) as threads:
            results = threads.map(lambda record: recheck(self._harness, record), stored.values())
            for (path, before), now in zip(stored.items(), results, strict=True):
                if now is not None:
                    self._note_change(path, before, now)

    def _recheck_own_kernel(self, path: str, record: Record, family: Family) -> None:
        """Recheck a user's raw kernel under any plan, since nothing runs unless its template has changed."""
        if (now := _redraw_and_run(self._harness, family, record)) is None:
            return
        if now.result == "same":
            self._known.add_variant(title_of(record), now.case)
            return
        self._known.forget(path)
        if now.result == "other":
            self._emit(Remark(f"{family.name} no longer fails as {path} does, so that case is ignored"))
        elif self._plan.recheck is not False:
            release = max([self._harness.tvm.release, *record.expect], key=release_order)
            self._emit(Fixed(path, release, now.case.kernel))

    def _is_run_as_stored(self, case: Case) -> bool:
        """Whether this campaign has the case's own target and architecture. A pass on another is no fix."""
        return case.target.kind == self._harness.target and self._harness.retargeted(case) == case

    def _note_change(self, path: str, before: Record, now: Record) -> None:
        release = self._harness.tvm.release
        if not is_open(now, release):
            self._known.forget(path)
            self._emit(Fixed(path, release))
            return
        if is_the_same := same_defect(before, now):
            self._known.learn(now)  # so that its hits are counted, and it is not stored a second time
        title = title_of(before if is_the_same else now) or path
        self._emit(Returned(path, title, fault_of(now), now, is_the_same))


class _Redrawn(NamedTuple):
    """A stored raw kernel as its family now draws it: it passes, fails as before, or fails otherwise."""

    result: Literal["fixed", "same", "other"]
    case: Case


def _redraw_and_run(harness: Harness, family: Family, record: Record) -> _Redrawn | None:
    """Draw a stored raw kernel again from the family as it is now, and run it if it has changed.

    Return None if it is unchanged, if the strategy has changed, or if this machine cannot tell.
    """
    choices, stored = record.provenance.get(CHOICES), record.case
    now = redraw(family, choices) if isinstance(choices, str) else None
    if now is None or now.case.kernel == stored.kernel or _interface(now.case) != _interface(stored):
        return None
    try:
        before, after = (harness.confirm(case, explain=False).verdict for case in (stored, now.case))
        if after.outcome == "pass":
            verdicts = cross_check.together(after, harness.on_second_device(now.case))
            expected = expectations_of(record)
            is_inconclusive = cross_check.inconclusive_pass(verdicts, cross_check.sightings_in(expected))
            is_flaky = any(each.rate for each in expected)
            if verdicts[0].outcome == "pass" and not is_inconclusive and not is_flaky:
                return _Redrawn("fixed", now.case)
    except (CaseError, InputError):  # the campaign's own cases meet the same error, and report it
        return None
    is_same = after.outcome == "fault" and _observed(after) == _observed(before)
    return _Redrawn("same" if is_same else "other", now.case)


def _interface(case: Case) -> list[tuple[str, str, tuple[int, ...]]]:
    """Return the kernel's inputs and outputs. If they change, it is another example and a pass is no fix."""
    buffers = case.kernel.buffers if case.kernel else ()
    return [(each.role, each.dtype, each.shape) for each in buffers if each.role != "workspace"]


def _observed(verdict: Verdict) -> object:
    """Return all that a fault shows, except the line numbers, which an edit elsewhere moves."""
    accesses = [replace(access, line=None) for access in verdict.evidence.accesses]
    return verdict.symptom, verdict.evidence.mismatch, accesses
