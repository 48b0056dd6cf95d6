"""From one failure to a known fault, or to a shrunk and confirmed record."""

import dataclasses
import functools
import time
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from generators.drawing import Drawn, shrink_drawn
from repro.check import cross_check
from repro.check.harness import Harness
from repro.fuzz.events import Attributed, Failed, Found
from repro.fuzz.known import Known
from repro.fuzz.own_kernels import CHOICES, site_of
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.cell import ALL_CELLS, FORK
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.verdict import Symptom, Verdict, is_run_time
from repro.reduce.nearest import nearest_as_provenance
from repro.reduce.oracle import Oracle
from repro.reduce.reduction import reduce_case, until_traceable
from repro.store.dedup import title_of
from repro.store.recording import expectation_from, record_for

_HYPOTHESIS_RUNS = 16  # it halves the knobs cheaply, but only the reducer can drop a template's steps
_HYPOTHESIS_SHARE = 0.25  # of the time for shrinking
_FLAKY_RUNS = 4  # in each cell, to measure a fault that does not show every time


@dataclass(frozen=True, eq=False)
class Failure:
    event: Failed
    checked: Checked | None = None  # None, like `drawn`, where it comes from an earlier part's journal
    drawn: Drawn | None = field(default=None, repr=False)
    rounds: int = 0  # investigations that ran out of time. `checked` is the smallest case that they reached

    @property
    def kind(self) -> Cause | Symptom:
        """What it shares with the failures that settling it is likely to settle too."""
        return self.event.cause or self.event.symptom


class _OutOfTime(Exception):
    def __init__(self, smallest: Checked) -> None:
        self.smallest = smallest


class Investigator:
    """Settles failures, several at once if need be. What it finds, `known` learns at once."""

    def __init__(self, harness: Harness, known: Known) -> None:
        self._harness, self._known = harness, known

    def investigate(self, failure: Failure, seconds: float, jobs: int) -> Attributed | Found | Failure:
        """The event that settles a failure. `seconds` and `jobs` are for shrinking.

        Where they were too few to tell whether it is new, it returns the failure as far as it was shrunk.
        """
        started = time.monotonic()
        try:
            settled = self._settle(failure, started + seconds, jobs)
        except _OutOfTime as late:
            return dataclasses.replace(failure, checked=late.smallest, rounds=failure.rounds + 1)
        spent = round(time.monotonic() - started, 2)
        if settled is not None:
            title = title_of(settled[0]) if isinstance(settled, tuple) else settled.title
            self._known.add_variant(title, failure.event.case)
        if isinstance(settled, tuple):
            record, confirmed = settled
            self._known.learn(record)
            return Found(failure.event.id, record, confirmed.verdict.cells, spent)
        return replace(settled or Attributed(None, None), id=failure.event.id, seconds=spent)

    def _settle(
        self, failure: Failure, deadline: float, jobs: int
    ) -> Attributed | tuple[Record, Checked] | None:
        harness = self._harness
        first = harness.with_cause(failure.checked or harness.check(failure.event.case))
        if first.verdict.symptom is None:
            return None
        if known := self._known.attribute(first):  # another failure may have been settled meanwhile
            return known
        failing = harness.with_cause(self._clearest(first))
        if failing.verdict.cause is None and failing.verdict.blame == "compiler" and not failing.case.is_raw:
            failing = until_traceable(harness, failing, deadline - time.monotonic(), jobs)
        if known := self._known.attribute(failing):
            return known
        is_as_drawn = failing.case == failure.event.case
        shrunk, provenance = self._shrink(failure, failing, is_as_drawn, deadline, jobs)
        shrunk = harness.with_cause(shrunk)
        if known := self._known.attribute(shrunk):
            return known
        if "shrinking_cut_short" in provenance and self._may_be_known(shrunk):
            raise _OutOfTime(shrunk)
        found = self._record(shrunk.case, shrunk.verdict, provenance)
        if found is None and shrunk.case != first.case:
            found = self._record(first.case, first.verdict, failure.event.provenance)
        return found and (self._known.attribute(found[0]) or found)

    def _may_be_known(self, failing: Checked) -> bool:
        """It has a stored defect's symptom, and a smaller case might yet be traced to that defect's cause."""
        verdict = failing.verdict
        is_untraced = verdict.cause is None and verdict.blame in ("compiler", "unknown")
        is_familiar = verdict.symptom is not None and self._known.has_seen(verdict.symptom)
        return is_untraced and is_familiar and not failing.case.is_raw

    def _clearest(self, failing: Checked) -> Checked:
        verdict = cross_check.clearest(
            failing.verdict, lambda: self._harness.on_second_device(failing.case, fresh=False)
        )
        return dataclasses.replace(failing, verdict=verdict)

    def _shrink(
        self, failure: Failure, failing: Checked, is_as_drawn: bool, deadline: float, jobs: int
    ) -> tuple[Checked, dict[str, Any]]:
        provenance = dict(failure.event.provenance)
        drawn = failure.drawn if is_as_drawn else None
        is_late = failing.verdict.fault == "timeout"  # every try would cost a whole deadline
        if drawn is not None and not drawn.family.draws_a_seed:
            failing = self._shrink_with_hypothesis(drawn, failing, 0 if is_late else deadline, provenance)
        if is_late:
            return failing, provenance
        asked = drawn.draw.case if drawn is not None and drawn.family.draws_a_seed else None
        seconds = max(0, deadline - time.monotonic())
        reduction = reduce_case(self._harness, failing, seconds, jobs=jobs, asked=asked)
        if not reduction.finished:
            provenance["shrinking_cut_short"] = True
        return reduction.best, provenance | nearest_as_provenance(
            reduction.nearest_passing, reduction.difference
        )

    def _record(self, case: Case, seen: Verdict, provenance: dict[str, Any]) -> tuple[Record, Checked] | None:
        """`seen` is the case's verdict in warm workers. None if no new process shows a fault."""
        confirmed = self._confirm(case, seen)
        may_be_in_the_source = confirmed.verdict.outcome == "pass" or any(
            map(is_run_time, (confirmed.verdict.symptom, seen.symptom))
        )
        verdicts = cross_check.together(
            confirmed.verdict, self._harness.on_second_device(case) if may_be_in_the_source else None
        )
        if verdicts[0].symptom is None:
            return None
        # A case with two defects is kept for the one that it was shrunk by.
        was_only_slow = seen.fault == "timeout" != verdicts[0].fault
        if seen.cause not in (None, verdicts[0].cause) and not was_only_slow:
            verdicts[0] = replace(verdicts[0], cause=seen.cause, blame=seen.blame)
        deciding = dataclasses.replace(confirmed, verdict=verdicts[0])
        return record_for(deciding, self._harness.tvm.release, provenance, *verdicts[1:]), confirmed

    def _shrink_with_hypothesis(
        self, drawn: Drawn, failing: Checked, deadline: float, provenance: dict[str, Any]
    ) -> Checked:
        oracle, found = Oracle(self._harness, failing.verdict), dict[Case, Checked]()
        is_only_shrinker = failing.case.is_raw  # a raw kernel has no steps to reduce
        until = (
            deadline
            if is_only_shrinker
            else time.monotonic() + (deadline - time.monotonic()) * _HYPOTHESIS_SHARE
        )

        def still_fails(case: Case) -> bool:
            alike = oracle.fails_alike(case)
            if alike is not None and _fail_at_one_site(failing, alike):
                found[case] = alike
            return case in found

        def may_go_on() -> bool:
            return time.monotonic() < until and (is_only_shrinker or oracle.runs < _HYPOTHESIS_RUNS)

        best, choices = shrink_drawn(drawn, still_fails, may_go_on)
        if is_only_shrinker and choices is not None:
            provenance[CHOICES] = choices
        provenance |= {"knobs": best.knobs, "hypothesis_runs": oracle.runs}
        return found.get(best.case, failing)

    def _confirm(self, case: Case, seen: Verdict) -> Checked:
        """Run in new processes, where a stage that was only slow has the time to end."""
        harness, timeout = self._harness, self._harness.settings.timeout
        is_late = seen.fault == "timeout"
        seconds = cross_check.launch_seconds(harness.device, cross_check.sightings_in([], [seen]), timeout)
        # A hang in every cell would hold all the processes that other failures are confirmed in.
        confirm = functools.partial(
            harness.confirm,
            case,
            cells=[FORK] if is_late else ALL_CELLS,
            run_timeout=None if is_late else seconds,
        )
        confirmed = confirm()
        verdict = confirmed.verdict
        was_slow = is_late and confirmed.seconds.total() > timeout
        is_flaky = verdict.outcome == "pass" or expectation_from(case.cell, verdict).rate is not None
        return confirm(runs=_FLAKY_RUNS) if is_flaky and not was_slow else confirmed


def _fail_at_one_site(one: Checked, other: Checked) -> bool:
    """For raw kernels, which have no cause to hold fixed: shrinking must not slip into another fault."""
    if one.case.kernel is None or other.case.kernel is None:
        return True
    site = site_of(one.case.kernel, one.verdict.evidence)
    return site.agrees_with(site_of(other.case.kernel, other.verdict.evidence))
