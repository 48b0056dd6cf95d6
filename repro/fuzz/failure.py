"""The way of one failure, from its first run to its stored file.

    first run -> find the cause -> dedup | trace further -> dedup -> shrink -> dedup -> confirm -> store

Every drawn case takes the steps before the bar, in warm workers, and most failures end there as known. The
others wait in the campaign's queue for the steps after it, which take seconds.
"""

import dataclasses
import functools
import secrets
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from generators.drawing import Drawn, shrink_drawn
from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.matrix import timed
from repro.compilers.diagnosis import rule_named
from repro.fuzz.events import AnyEvent, Attributed, Failed, Found, InvalidSchedule
from repro.fuzz.known import Known, site_of
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.cell import ALL_CELLS, FORK
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.verdict import Symptom, Verdict, is_run_time
from repro.reduce.nearest import nearest_as_provenance
from repro.reduce.oracle import Oracle
from repro.reduce.reduction import reduce_case, until_traceable
from repro.store.dedup import defect_of, title_of
from repro.store.recording import expectation_from, record_for

CHOICES = "choices"  # the key in a record's provenance for what `redraw` needs
_HYPOTHESIS_RUNS = 16  # it halves the knobs cheaply, but only the reducer can drop a template's steps
_HYPOTHESIS_SHARE = 0.25  # of the time for shrinking
_FLAKY_RUNS = 4  # in each cell, to measure a fault that does not show every time


@dataclass(frozen=True, eq=False)
class Failure:
    """A failure that waits for its investigation."""

    event: Failed
    checked: Checked | None = None  # None, like `drawn`, if it was read from the journal on resuming
    drawn: Drawn | None = field(default=None, repr=False)
    rounds: int = 0  # investigations that ran out of time. `checked` is the smallest case that they reached

    @property
    def dedup_key(self) -> Cause | Symptom:
        """Its cause, or else its symptom. Failures with one key are likely to be one defect."""
        return self.event.cause or self.event.symptom


def first_run(steps: "FirstRun", drawn: Drawn, audit: bool) -> tuple[Checked, Failure | None]:
    """Return a drawn case's result, and its failure if that needs an investigation."""
    checked = steps.run(drawn.draw.case, audit)
    checked = steps.find_cause(checked)
    return checked, steps.dedup(checked, drawn)


def investigate(steps: "Investigation") -> Attributed | Found | Failure:
    """Return the event that closes a failure: it is known, it did not happen again, or it is a new defect.

    If time runs out before that is clear, return the failure as far as it was shrunk, to be queued again.
    """
    first = steps.find_cause()
    if first.verdict.symptom is None:
        return steps.unconfirmed()
    if known := steps.dedup(first):  # its defect may have been found while it waited
        return known
    traced = steps.trace_further(first)
    if known := steps.dedup(traced):
        return known
    shrunk, provenance = steps.shrink(traced)
    if known := steps.dedup(shrunk):
        return known
    if "shrinking_cut_short" in provenance and steps.may_be_known(shrunk):
        return steps.defer(shrunk)
    found = steps.confirm(shrunk, provenance)
    if found is None and shrunk.case != first.case:
        found = steps.confirm(first, steps.failure.event.provenance)
    if found is None:
        return steps.unconfirmed()
    return steps.dedup(found.record) or steps.store(found)


class FirstRun:
    """The steps of `first_run`. One instance serves all of a campaign's threads."""

    def __init__(self, harness: Harness, known: Known, seed: int, emit: Callable[[AnyEvent], None]) -> None:
        self._harness, self._known, self._seed, self._emit = harness, known, seed, emit
        self._invalid: set[str] = set()  # the signatures that have an example in the journal
        self._hits: Counter[tuple[str | None, str]] = Counter()  # by title and family

    def run(self, case: Case, audit: bool) -> Checked:
        """Check the case in warm workers, keeping a known trap off the GPU. `audit` adds a cross-check."""
        return self._harness.check(case, spare_gpu=self._known.may_trap(case), audit=audit)

    def find_cause(self, checked: Checked) -> Checked:
        with timed(checked.seconds, "cause"):
            return self._harness.with_cause(checked)

    def dedup(self, checked: Checked, drawn: Drawn | None) -> Failure | None:
        """Journal a failure as an invalid schedule, as known, or as open. Return it only if it is open."""
        case, verdict = checked.case, checked.verdict
        if verdict.symptom is None:
            return None
        if drawn is not None and _is_invalid_schedule(verdict, drawn):
            signature = str(verdict.signature)
            self._emit(
                InvalidSchedule(signature, verdict.cause, None if signature in self._invalid else case)
            )
            self._invalid.add(signature)
            return None
        if known := self._known.attribute(checked):
            self._emit(self._with_origin(known, drawn, case) if drawn else known)
            return None
        provenance: dict[str, object] = {"seed": self._seed}
        if drawn is not None:
            provenance.update(family=drawn.family.name, batch_seed=drawn.batch_seed, knobs=drawn.draw.knobs)
            if drawn.draw.wrong_on_purpose:
                provenance["wrong_on_purpose"] = drawn.draw.wrong_on_purpose
        event = Failed(secrets.token_hex(6), case, verdict.symptom, provenance, defect_of(verdict))
        self._emit(event)
        return Failure(event, checked, drawn)

    def _with_origin(self, hit: Attributed, drawn: Drawn, case: Case) -> Attributed:
        """Add the family and batch. Hits 1, 2, 4, 8 and so on also keep their case, as a surge's example."""
        key = hit.title, drawn.family.name
        self._hits[key] += 1
        example = case if self._hits[key].bit_count() == 1 else None
        return replace(hit, family=drawn.family.name, batch_seed=drawn.batch_seed, case=example)


class Investigation:
    """The steps of `investigate`, for one failure. Shrinking may use `seconds` and `jobs`."""

    def __init__(self, harness: Harness, known: Known, failure: Failure, seconds: float, jobs: int) -> None:
        self._harness, self._known, self.failure, self._jobs = harness, known, failure, jobs
        self._started = time.monotonic()
        self._deadline = self._started + seconds

    def find_cause(self) -> Checked:
        """Trace the failure, after running it again if it comes from the journal."""
        return self._harness.with_cause(self.failure.checked or self._harness.check(self.failure.event.case))

    def dedup(self, found: Checked | Record) -> Attributed | None:
        """Return the event that closes the failure as a known defect, if it is one."""
        if (known := self._known.attribute(found)) is None:
            return None
        self._known.add_variant(known.title, self.failure.event.case)
        return replace(known, id=self.failure.event.id, seconds=self._seconds_spent())

    def trace_further(self, first: Checked) -> Checked:
        """Take the clearest verdict of both devices. If that has no cause, shrink until it can be traced."""
        harness = self._harness
        verdict = cross_check.clearest(
            first.verdict, lambda: harness.on_second_device(first.case, fresh=False)
        )
        failing = harness.with_cause(dataclasses.replace(first, verdict=verdict))
        if failing.verdict.cause is None and failing.verdict.blame == "compiler" and not failing.case.is_raw:
            return until_traceable(harness, failing, self._deadline - time.monotonic(), self._jobs)
        return failing

    def shrink(self, failing: Checked) -> tuple[Checked, dict[str, Any]]:
        """Shrink with Hypothesis, then the reducer. Return the smallest case, traced, and its provenance."""
        provenance = dict(self.failure.event.provenance)
        drawn = self.failure.drawn if failing.case == self.failure.event.case else None
        is_timeout = failing.verdict.fault == "timeout"  # every candidate would cost a whole deadline
        if drawn is not None and not drawn.family.draws_a_seed:
            failing = self._shrink_draw(drawn, failing, 0 if is_timeout else self._deadline, provenance)
        if not is_timeout:
            asked = drawn.draw.case if drawn is not None and drawn.family.draws_a_seed else None
            seconds = max(0, self._deadline - time.monotonic())
            reduction = reduce_case(self._harness, failing, seconds, jobs=self._jobs, asked=asked)
            if not reduction.finished:
                provenance["shrinking_cut_short"] = True
            provenance |= nearest_as_provenance(reduction.nearest_passing, reduction.difference)
            failing = reduction.best
        return self._harness.with_cause(failing), provenance

    def may_be_known(self, failing: Checked) -> bool:
        """Whether it has a known symptom and no cause, so that a smaller case may yet prove to be known."""
        verdict = failing.verdict
        is_untraced = verdict.cause is None and verdict.blame in ("compiler", "unknown")
        is_familiar = verdict.symptom is not None and self._known.has_seen(verdict.symptom)
        return is_untraced and is_familiar and not failing.case.is_raw

    def defer(self, smallest: Checked) -> Failure:
        return dataclasses.replace(self.failure, checked=smallest, rounds=self.failure.rounds + 1)

    def confirm(self, failing: Checked, provenance: dict[str, Any]) -> Found | None:
        """Run the case again in new processes, and return its record if any of them shows a fault."""
        case, seen = failing.case, failing.verdict
        confirmed = self._run_in_new_processes(case, seen)
        needs_cross_check = confirmed.verdict.outcome == "pass" or any(
            map(is_run_time, (confirmed.verdict.symptom, seen.symptom))
        )
        verdict, *others = cross_check.together(
            confirmed.verdict, self._harness.on_second_device(case) if needs_cross_check else None
        )
        if verdict.symptom is None:
            return None
        # A case with two defects is stored for the one that it was shrunk for.
        was_only_slow = seen.fault == "timeout" != verdict.fault
        if seen.cause not in (None, verdict.cause) and not was_only_slow:
            verdict = replace(verdict, cause=seen.cause, blame=seen.blame)
        deciding = dataclasses.replace(confirmed, verdict=verdict)
        record = record_for(deciding, self._harness.tvm.release, provenance, *others)
        return Found(self.failure.event.id, record, confirmed.verdict.cells)

    def unconfirmed(self) -> Attributed:
        return Attributed(self.failure.event.id, None, self._seconds_spent())

    def store(self, found: Found) -> Found:
        """Make the defect known to the other threads. The Ledger writes its file on taking the event."""
        record = self._known.with_own_title(found.record)
        self._known.add_variant(title_of(record), self.failure.event.case)
        self._known.learn(record)
        return replace(found, record=record, seconds=self._seconds_spent())

    def _seconds_spent(self) -> float:
        return round(time.monotonic() - self._started, 2)

    def _shrink_draw(
        self, drawn: Drawn, failing: Checked, deadline: float, provenance: dict[str, Any]
    ) -> Checked:
        """Let Hypothesis shrink the family's knobs, and note the result in `provenance`."""
        oracle, found = Oracle(self._harness, failing.verdict), dict[Case, Checked]()
        is_only_shrinker = failing.case.is_raw  # a raw kernel has no steps to reduce
        now = time.monotonic()
        until = deadline if is_only_shrinker else now + (deadline - now) * _HYPOTHESIS_SHARE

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

    def _run_in_new_processes(self, case: Case, seen: Verdict) -> Checked:
        """Run with time for a stage that was only slow to end, and several times if the fault is flaky."""
        harness, timeout = self._harness, self._harness.settings.timeout
        is_timeout = seen.fault == "timeout"
        seconds = cross_check.launch_seconds(harness.device, cross_check.sightings_in([], [seen]), timeout)
        # A hang in every cell would hold all the processes that other failures are confirmed in.
        cells, run_timeout = ((FORK,), None) if is_timeout else (ALL_CELLS, seconds)
        confirm = functools.partial(harness.confirm, case, cells=cells, run_timeout=run_timeout)
        confirmed = confirm()
        verdict = confirmed.verdict
        was_slow = is_timeout and confirmed.seconds.total() > timeout
        is_flaky = verdict.outcome == "pass" or expectation_from(case.cell, verdict).rate is not None
        return confirm(runs=_FLAKY_RUNS) if is_flaky and not was_slow else confirmed


def _is_invalid_schedule(verdict: Verdict, drawn: Drawn) -> bool:
    """Whether the failure is the generator's accident, which is counted and not investigated.

    For a built-in family, that is any fault of the schedule. For a user's, it is only an exceeded limit or a
    form that TVM refuses, since its author wants to hear of an unsound or unbound schedule.
    """
    # NVRTC is slow on a few valid kernels, and the machine's load decides whether it passes the deadline.
    if (verdict.fault, verdict.stage) == ("timeout", "compile") and drawn.family.is_built_in:
        return True
    if verdict.blame != "schedule" or verdict.symptom is None:
        return False
    if verdict.fault == "missing_thread_binding" or verdict.stage == "load":
        return drawn.family.is_built_in and not drawn.draw.wrong_on_purpose
    rule = rule_named(verdict.symptom.rule, verdict.symptom.fault)
    return drawn.family.is_built_in or rule.blame == "schedule"


def _fail_at_one_site(one: Checked, other: Checked) -> bool:
    """Whether two raw kernels fail at one site. They have no cause that shrinking could hold fixed."""
    if one.case.kernel is None or other.case.kernel is None:
        return True
    site = site_of(one.case.kernel, one.verdict.evidence)
    return site.agrees_with(site_of(other.case.kernel, other.verdict.evidence))
