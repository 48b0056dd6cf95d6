"""From one failure to a known fault, or to a shrunk and confirmed record."""

import time
from dataclasses import dataclass, field
from typing import Any

from repro.campaign.drawing import Drawn, shrink_drawn
from repro.campaign.events import Attributed, Failed, Found
from repro.campaign.known import Known, needs_reduction_to_sign
from repro.check.harness import Checked, Harness
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.record import Record
from repro.shrink.nearest import nearest_as_provenance
from repro.shrink.reduction import reduce_case
from repro.store.duplicates import is_run_time
from repro.store.recording import expectation_from, record_for
from repro.store.second_opinion import can_ask_cpu, second_opinion

_HYPOTHESIS_RUNS = 16  # it halves the knobs cheaply, but only the reducer can drop a template's steps
_HYPOTHESIS_SHARE = 0.25  # of the time for shrinking
_FLAKY_RUNS = 4  # in each cell, to measure a fault that does not show every time


@dataclass(frozen=True, eq=False)
class Failure:
    event: Failed
    checked: Checked | None = None  # None, like `drawn`, where it comes from an earlier part's journal
    drawn: Drawn | None = field(default=None, repr=False)


class Investigator:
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
        return Attributed(failure.event.id, settled.signature if settled else None, spent)

    def _settle(self, failure: Failure, deadline: float, jobs: int) -> Record | tuple[Record, Checked] | None:
        first = failure.checked or self._harness.check(failure.event.case)
        if first.verdict.symptom is None:
            return None
        failing = self._explain(first)
        if isinstance(failing, Record):
            return failing
        provenance = dict(failure.event.provenance)
        if first.verdict.fault != "timeout":  # every try would cost a whole deadline
            if failure.drawn is not None and failing is first and not first.case.scheduled_by_tvm:
                failing = self._shrink_with_hypothesis(failure.drawn, failing, deadline, provenance)
            asked = failure.drawn.draw.case if failure.drawn and failing.case == first.case else None
            seconds = max(0, deadline - time.monotonic())
            reduction = reduce_case(self._harness, failing, seconds, jobs=jobs, asked=asked)
            failing = reduction.best
            provenance |= nearest_as_provenance(reduction.nearest_passing, reduction.difference)
        if known := self._known.by_signature(first.verdict.symptom, failing.case):
            return known
        confirmed = self._confirm(failing.case)
        if confirmed.verdict.symptom is None and failing is not first:
            confirmed, provenance = self._confirm(first.case), dict(failure.event.provenance)
        if confirmed.verdict.symptom is None:
            return None
        cpu = (
            second_opinion(self._harness, confirmed.case) if is_run_time(confirmed.verdict.symptom) else None
        )
        record = record_for(confirmed, self._harness.tvm_release, provenance, *([cpu] if cpu else []))
        return self._known.twin_of(record) or (record, confirmed)

    def _explain(self, failing: Checked) -> Record | Checked:
        symptom = failing.verdict.symptom
        assert symptom is not None
        if not needs_reduction_to_sign(symptom, failing.case):
            return self._known.by_signature(symptom, failing.case) or failing
        if is_run_time(symptom) and can_ask_cpu(self._harness):
            # A case stored on a laptop has the cpu executor's symptom; and there a trap costs no context.
            on_cpu = self._harness.check(failing.case, executor="cpu", cells=[FORK])
            if on_cpu.verdict.symptom and isinstance(
                known := self._known.explain(self._harness, on_cpu), Record
            ):
                return known
        return self._known.explain(self._harness, failing)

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
            tried[case] = self._harness.check(case, cells=[FORK])
            return essence(tried[case]) == essence(failing)

        def may_go_on() -> bool:
            return time.monotonic() < until and (is_only_shrinker or len(tried) < _HYPOTHESIS_RUNS)

        best = shrink_drawn(drawn, still_fails, may_go_on)
        provenance |= {"knobs": best.knobs, "hypothesis_runs": len(tried)}
        return tried.get(best.case, failing)

    def _confirm(self, case: Case) -> Checked:
        confirmed = self._harness.confirm(case)
        verdict = confirmed.verdict
        if verdict.outcome == "pass" or expectation_from(case.cell, verdict).rate is not None:
            return self._harness.confirm(case, runs=_FLAKY_RUNS)
        return confirmed
