"""The way of one failure, from its first run to its stored file."""

import dataclasses
import functools
import itertools
import secrets
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from generators.drawing import Drawn, shrink_drawn
from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.matrix import timed
from repro.check.recovery import twice
from repro.compilers.diagnosis import rule_named
from repro.fuzz.events import AnyEvent, Attributed, Failed, Found, Mistake, PassedOver, Ran
from repro.fuzz.known import Known, site_of
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.cell import ALL_CELLS, FORK, FORK_AFTER_CUDA
from repro.model.checked import Checked
from repro.model.errors import CaseError
from repro.model.features import feature
from repro.model.record import Record
from repro.model.step import transformations
from repro.model.verdict import Symptom, Verdict, is_run_time
from repro.reduce.nearest import nearest_as_provenance
from repro.reduce.oracle import Oracle
from repro.reduce.reduction import reduce_case, until_traceable
from repro.store.dedup import defect_of, title_of
from repro.store.recording import expectation_from, record_for

AUDIT_ONE_IN = 10  # cases also run on the second device, for the faults that hardware cannot show
_REASON_LENGTH = 200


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


class Sweeper:
    """Emits one `Ran` for every case that it is given, whatever the case does. Any thread may call it."""

    def __init__(self, harness: Harness, known: Known, seed: int, emit: Callable[[AnyEvent], None]) -> None:
        self._harness, self._known, self._seed, self._emit = harness, known, seed, emit
        self._mistakes: set[str] = set()
        self._hits: Counter[tuple[str | None, str]] = Counter()
        self._numbers = itertools.count()
        self._owes_fork_check = harness.device.offers(FORK_AFTER_CUDA)

    def sweep(self, drawn: Drawn) -> list[Failure]:
        """The failures that need investigation. They are in the journal by then."""
        audit = next(self._numbers) % AUDIT_ONE_IN == 0
        try:
            checked, failures = twice(lambda: self._check(drawn, audit))
        except CaseError as error:
            self._pass_over(drawn.draw.case, error)
            self._emit(Ran(drawn.family.name, "not_checked", reason=_last_line(str(error))))
            return []
        self._emit(self._ran(drawn, checked))
        if checked.verdict.outcome == "pass" and self._owes_fork_check:
            self._owes_fork_check = False  # that cell fails for every kernel, so one case speaks for all
            forked = replace(checked.case, cell=str(FORK_AFTER_CUDA))
            try:
                failures += twice(lambda: self._noted(self._harness.check(forked), None))
            except CaseError as error:
                self._pass_over(forked, error)
        return failures

    def _check(self, drawn: Drawn, audit: bool) -> tuple[Checked, list[Failure]]:
        case = drawn.draw.case
        checked = self._harness.check(case, spare_gpu=self._known.may_trap(case), audit=audit)
        with timed(checked.seconds, "cause"):
            checked = self._harness.with_cause(checked)
        return checked, self._noted(checked, drawn)

    def _noted(self, checked: Checked, drawn: Drawn | None) -> list[Failure]:
        symptom = checked.verdict.symptom
        if symptom is None:
            return []
        if drawn is not None and _is_mistake(checked.verdict, drawn):
            signature = str(checked.verdict.signature)
            self._emit(
                Mistake(
                    signature, checked.verdict.cause, None if signature in self._mistakes else checked.case
                )
            )
            self._mistakes.add(signature)
            return []
        if attributed := self._known.attribute(checked):
            self._emit(self._with_origin(attributed, drawn, checked.case) if drawn else attributed)
            return []
        provenance: dict[str, object] = {"seed": self._seed}
        if drawn is not None:
            provenance |= {
                "family": drawn.family.name,
                "batch_seed": drawn.batch_seed,
                "knobs": drawn.draw.knobs,
            }
            if drawn.draw.wrong_on_purpose:
                provenance["wrong_on_purpose"] = drawn.draw.wrong_on_purpose
        failure = Failure(
            Failed(secrets.token_hex(6), checked.case, symptom, provenance, defect_of(checked.verdict)),
            checked,
            drawn,
        )
        self._emit(failure.event)
        return [failure]

    def _with_origin(self, hit: Attributed, drawn: Drawn, case: Case) -> Attributed:
        """The 1st, 2nd, 4th and so on have their case, so that a surge has an example and the journal few."""
        key = hit.title, drawn.family.name
        self._hits[key] += 1
        example = case if self._hits[key].bit_count() == 1 else None
        return replace(hit, family=drawn.family.name, batch_seed=drawn.batch_seed, case=example)

    def _pass_over(self, case: Case | None, error: CaseError) -> None:
        try:
            case = msgspec.json.decode(msgspec.json.encode(case), type=Case)
        except (TypeError, msgspec.MsgspecError):  # it would make the journal unreadable
            case = None
        self._emit(PassedOver(secrets.token_hex(6), case, str(error)))

    def _ran(self, drawn: Drawn, checked: Checked) -> Ran:
        verdict = checked.verdict
        checks = () if checked.repeated else verdict.checks
        ran = bool(checks) and verdict.outcome != "not_checked"
        return Ran(
            drawn.family.name,
            verdict.outcome,
            tuple(sorted({feature(step) for step in transformations(checked.case.steps)})),
            wrong_on_purpose=drawn.draw.wrong_on_purpose is not None,
            executed=ran and self._harness.executor in checks,
            spared=ran and self._harness.executor not in checks,
            repeated=checked.repeated,
            reason=verdict.reason and verdict.reason[:_REASON_LENGTH],
            seconds={stage: round(seconds, 4) for stage, seconds in checked.seconds.items()},
            checks=checks,
            unanswered={}
            if checked.repeated
            else {tool: _last_line(why) for tool, why in verdict.unanswered.items()},
            retried=checked.retried and _last_line(checked.retried),
        )


def _is_mistake(verdict: Verdict, drawn: Drawn) -> bool:
    """A limit that was passed, or a form that TVM refuses; and in our own families any accident.

    An unsound or unbound schedule is what the author of another family wants to hear of.
    """
    # NVRTC is slow on a few valid kernels, and the machine's load decides whether it passes the deadline.
    if (verdict.fault, verdict.stage) == ("timeout", "compile") and drawn.family.is_built_in:
        return True
    if verdict.blame != "schedule" or verdict.symptom is None:
        return False
    if verdict.fault == "missing_thread_binding" or verdict.stage == "load":
        return drawn.family.is_built_in and not drawn.draw.wrong_on_purpose
    return (
        drawn.family.is_built_in
        or rule_named(verdict.symptom.rule, verdict.symptom.fault).blame == "schedule"
    )


def _last_line(text: str) -> str:
    """That of a traceback is its error."""
    return text.rpartition("\n")[2][:_REASON_LENGTH]


_HYPOTHESIS_RUNS = 16  # it halves the knobs cheaply, but only the reducer can drop a template's steps
_HYPOTHESIS_SHARE = 0.25  # of the time for shrinking
_FLAKY_RUNS = 4  # in each cell, to measure a fault that does not show every time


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


CHOICES = "choices"  # in a record's provenance: what `redraw` needs
