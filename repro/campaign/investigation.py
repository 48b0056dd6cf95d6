"""From one failure to a known fault, or to a shrunk and confirmed record."""

import dataclasses
import time
from dataclasses import dataclass, field
from typing import Any

from repro.campaign.drawing import Drawn, shrink_drawn
from repro.campaign.events import Attributed, Failed, Found
from repro.campaign.known import Known
from repro.check import opinions
from repro.check.harness import Harness
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.verdict import Verdict, is_run_time
from repro.shrink.nearest import nearest_as_provenance
from repro.shrink.reduction import reduce_case
from repro.store.duplicates import fault_of
from repro.store.recording import expectation_from, record_for

_HYPOTHESIS_RUNS = 16  # it halves the knobs cheaply, but only the reducer can drop a template's steps
_HYPOTHESIS_SHARE = 0.25  # of the time for shrinking
_FLAKY_RUNS = 4  # in each cell, to measure a fault that does not show every time


@dataclass(frozen=True, eq=False)
class Failure:
    event: Failed
    checked: Checked | None = None  # None, like `drawn`, where it comes from an earlier part's journal
    drawn: Drawn | None = field(default=None, repr=False)


class Investigator:
    """Settles failures, several at once if need be. What it finds, `known` learns at once."""

    def __init__(self, harness: Harness, known: Known) -> None:
        self._harness, self._known = harness, known

    def investigate(self, failure: Failure, seconds: float, jobs: int) -> Attributed | Found:
        """`seconds` and `jobs` are for shrinking."""
        started = time.monotonic()
        settled = self._settle(failure, started + seconds, jobs)
        spent = round(time.monotonic() - started, 2)
        if isinstance(settled, tuple):
            record, confirmed = settled
            self._known.learn(record)
            return Found(failure.event.id, record, confirmed.verdict.cells, spent)
        if settled is None:
            return Attributed(failure.event.id, None, spent)
        return Attributed(failure.event.id, settled.signature, spent, fault_of(settled))

    def _settle(self, failure: Failure, deadline: float, jobs: int) -> Record | tuple[Record, Checked] | None:
        first = failure.checked or self._harness.check(failure.event.case)
        if first.verdict.symptom is None:
            return None
        failing = self._known.explain(self._harness, self._clearest(first))
        if isinstance(failing, Record):
            return failing
        shrunk, provenance = self._shrink(failure, failing, failing.case == first.case, deadline, jobs)
        if known := self._known.by_signature(shrunk):
            return known
        found = self._record(shrunk.case, shrunk.verdict, provenance)
        if found is None and shrunk.case != first.case:
            found = self._record(first.case, first.verdict, failure.event.provenance)
        return found and (self._known.twin_of(found[0]) or found)

    def _clearest(self, failing: Checked) -> Checked:
        verdict = opinions.clearest(
            failing.verdict, lambda: self._harness.second_opinion(failing.case, fresh=False)
        )
        return dataclasses.replace(failing, verdict=verdict)

    def _shrink(
        self, failure: Failure, failing: Checked, is_as_drawn: bool, deadline: float, jobs: int
    ) -> tuple[Checked, dict[str, Any]]:
        provenance = dict(failure.event.provenance)
        drawn = failure.drawn if is_as_drawn else None
        if failing.verdict.fault == "timeout":  # every try would cost a whole deadline
            return failing, provenance
        if drawn is not None and not drawn.family.draws_a_seed:
            failing = self._shrink_with_hypothesis(drawn, failing, deadline, provenance)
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
        verdicts = opinions.together(
            confirmed.verdict, self._harness.second_opinion(case) if may_be_in_the_source else None
        )
        if verdicts[0].symptom is None:
            return None
        deciding = dataclasses.replace(confirmed, verdict=verdicts[0])
        return record_for(deciding, self._harness.tvm_release, provenance, *verdicts[1:]), confirmed

    def _shrink_with_hypothesis(
        self, drawn: Drawn, failing: Checked, deadline: float, provenance: dict[str, Any]
    ) -> Checked:
        tried: dict[Case, Checked] = {}
        is_only_shrinker = failing.case.kernel is not None  # a ready kernel has no steps to reduce
        until = (
            deadline
            if is_only_shrinker
            else time.monotonic() + (deadline - time.monotonic()) * _HYPOTHESIS_SHARE
        )

        def essence(checked: Checked) -> object:
            return checked.verdict.symptom, checked.verdict.blame

        def still_fails(case: Case) -> bool:
            tried[case] = self._harness.check(case, executor=failing.verdict.executor, cells=[FORK])
            return essence(tried[case]) == essence(failing)

        def may_go_on() -> bool:
            return time.monotonic() < until and (is_only_shrinker or len(tried) < _HYPOTHESIS_RUNS)

        best = shrink_drawn(drawn, still_fails, may_go_on)
        provenance |= {"knobs": best.knobs, "hypothesis_runs": len(tried)}
        return tried.get(best.case, failing)

    def _confirm(self, case: Case, seen: Verdict) -> Checked:
        harness = self._harness
        seconds = opinions.launch_seconds(
            harness.device, opinions.sightings_in([], [seen]), harness.settings.timeout
        )
        confirmed = harness.confirm(case, run_timeout=seconds)
        verdict = confirmed.verdict
        if verdict.outcome == "pass" or expectation_from(case.cell, verdict).rate is not None:
            return harness.confirm(case, runs=_FLAKY_RUNS, run_timeout=seconds)
        return confirmed
