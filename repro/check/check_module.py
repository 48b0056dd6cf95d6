"""Checking all functions of a module side by side, and putting the worst first."""

import contextlib
import dataclasses
import functools
import queue
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from msgspec.structs import replace

from repro.check.execution import WORST_FIRST
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.check.judge import as_not_checked
from repro.isolate.threads import cancelling_pool
from repro.model.case import Case
from repro.model.cause import Damage
from repro.model.cell import FORK, SWEEP_CELLS
from repro.model.checked import Checked, Row
from repro.model.errors import CaseError
from repro.model.soundness import UNDEFINED
from repro.model.verdict import Verdict

_OVERRUNS = (Damage("read-outside", "tvmscript"), Damage("write-outside", "tvmscript"))
_BLAMES = ("compiler", "unknown", "schedule", "environment", None)


@dataclass(frozen=True)
class Surveyed:
    """One function at one size, with the result of its check."""

    subject: Subject
    checked: Checked

    @property
    def row(self) -> Row:
        subject = self.subject
        said = subject.function, subject.sizes, subject.shapes, subject.scheduled_by, subject.layers
        return Row(subject.name, self.checked.verdict, self.checked.kernel, *said)


class Survey:
    """Checks each subject in warm workers, and confirms each kind of fault of a function once in new ones.

    No function waits for another's verdict. If `run` is interrupted, `results` still gives what was found.
    If it `is_brief`, a fault is confirmed in one cell, which is enough to act on and takes far less time.
    """

    def __init__(
        self, harness: Harness, subjects: Sequence[Subject], runs: int = 1, is_brief: bool = False
    ) -> None:
        self._is_brief = is_brief
        self._harness, self._subjects, self._runs = harness, subjects, runs
        self._is_thorough = runs > 1 or harness.settings.sanitize
        self._found: dict[int, Surveyed] = {}  # by position, as are the next two
        self._done: set[int] = set()
        self._running: dict[int, float] = {}  # since when

    @property
    def settled(self) -> int:
        """How many subjects have their final verdict."""
        return len(self._done)

    def slowest(self) -> tuple[str, float] | None:
        """Return the name of the subject that has been running longest, and for how many seconds."""
        running = dict(self._running)
        at = min(running, key=running.__getitem__, default=None)
        return None if at is None else (self._subjects[at].name, time.monotonic() - running[at])

    def run(self, on_progress: Callable[[], None] = lambda: None) -> list[Surveyed]:
        """Check all subjects and return the `results`, calling `on_progress` in this thread each second."""
        by_function: defaultdict[str, list[int]] = defaultdict(list)
        for at, subject in enumerate(self._subjects):
            by_function[subject.function].append(at)
        unchecked = {function: len(row) for function, row in by_function.items()}
        done: queue.SimpleQueue[tuple[int, bool, Future[None]]] = queue.SimpleQueue()

        def start(at: int, work: Callable[[Subject], Surveyed], is_last: bool) -> None:
            future = threads.submit(self._work_on, at, work, is_last)
            future.add_done_callback(lambda ended: done.put((at, is_last, ended)))

        self._harness.start_ahead()
        with cancelling_pool(self._harness.settings.jobs) as threads:
            for at in range(len(self._subjects)):
                start(at, self._check, self._is_thorough)
            while self.settled < len(self._subjects):
                with contextlib.suppress(queue.Empty):
                    at, is_last, ended = done.get(timeout=1)
                    ended.result()
                    function = self._subjects[at].function
                    unchecked[function] -= not is_last
                    if not is_last and not unchecked[function]:
                        for each, work in self._confirmations(by_function[function]):
                            start(each, work, True)
                on_progress()
        return self.results()

    def results(self) -> list[Surveyed]:
        """Return a result for each subject, the worst first. One with no verdict yet is `not_checked`.

        Sizes of our own choosing that a function does not allow, or at which it does nothing, have no row.
        Its other rows list them as unexercised. If it has no others, they are `not_checked`.
        """
        found = [self._so_far(at) for at in range(len(self._subjects))]
        reasons = list(_reasons_untried(found))
        judged = {each.subject.function for each, why in zip(found, reasons, strict=True) if not why}
        kept, untried = [], defaultdict[str, list[str]](list)
        for each, why in zip(found, reasons, strict=True):
            subject = each.subject
            if why and subject.function in judged and not subject.is_asked_for:
                untried[subject.function].append(
                    f"{subject.name.removeprefix(subject.function)} is untried: {why}"
                )
            else:
                is_undefined = why and each.checked.bad_sizes != "writes_nothing"
                advised = f"{why}. Give sizes that it allows" if is_undefined else why
                kept.append(_with(each, as_not_checked(each.checked.verdict, advised)) if advised else each)
        for at, each in enumerate(kept):
            verdict = each.checked.verdict
            kept[at] = _with(
                each, replace(verdict, unexercised=(*verdict.unexercised, *untried[each.subject.function]))
            )
        return sorted(kept, key=lambda each: _rank(each.checked.verdict))

    def _work_on(self, at: int, work: Callable[[Subject], Surveyed], is_last: bool) -> None:
        self._running[at] = time.monotonic()
        try:
            self._found[at] = found = work(self._subjects[at])
        finally:
            del self._running[at]
        if is_last or found.checked.verdict.outcome != "fault":
            self._done.add(at)

    def _check(self, subject: Subject) -> Surveyed:
        harness, case = self._harness, subject.record.case
        if self._is_thorough:
            return _guarded(subject, lambda: harness.confirm(case, runs=self._runs))
        return _guarded(subject, lambda: warm_check(harness, case))

    def _confirmations(self, positions: list[int]) -> Iterator[tuple[int, Callable[[Subject], Surveyed]]]:
        """Yield the work that confirms or traces each fault of a function, once all its sizes are checked."""
        confirmed = set()
        for at, why in zip(positions, _reasons_untried([self._found[at] for at in positions]), strict=True):
            found = self._found[at]
            fault = found.checked.verdict.fault
            if fault is None or why:
                self._done.add(at)
            else:
                yield at, functools.partial(self._confirm, found.checked, fault not in confirmed)
                confirmed.add(fault)

    def _confirm(self, failing: Checked, is_first: bool, subject: Subject) -> Surveyed:
        harness, case = self._harness, subject.record.case
        if failing.verdict.fault == "timeout":  # it may only have been slow
            return _guarded(subject, lambda: harness.confirm(case, cells=[FORK]))
        if is_first:
            again = _guarded(subject, lambda: self._confirmed(case))
            if again.checked.verdict.outcome == "fault":  # a race need not show twice
                return again
        return Surveyed(subject, harness.with_cause(failing))

    def _confirmed(self, case: Case) -> Checked:
        if self._is_brief:
            return self._harness.with_cause(self._harness.confirm(case, cells=[FORK], explain=False))
        return self._harness.confirm(case)

    def _so_far(self, at: int) -> Surveyed:
        subject, found = self._subjects[at], self._found.get(at)
        if found is not None and at in self._done:
            return found
        if found is None or found.checked.verdict.fault == "timeout":
            verdict = Verdict("not_checked", reason="the check was stopped before it had a verdict")
            return Surveyed(subject, Checked(subject.record.case, verdict))
        verdict = replace(
            found.checked.verdict, no_cause="the check was stopped before this fault was confirmed"
        )
        return Surveyed(subject, dataclasses.replace(found.checked, verdict=verdict))


def warm_check(harness: Harness, case: Case) -> Checked:
    """Check a case in warm workers, with every check that a model's function must pass."""
    # The cells differ only in how CUDA starts, and a large layer takes seconds on the host.
    return harness.check(case, cells=SWEEP_CELLS if harness.device_for(case).traits.is_hardware else [FORK])


def survey(harness: Harness, subjects: Sequence[Subject]) -> list[Surveyed]:
    """Check all subjects, and return the results with the worst first."""
    return Survey(harness, subjects).run()


def brief_survey(harness: Harness, subjects: Sequence[Subject]) -> list[Surveyed]:
    """Check all subjects, confirming each fault in one cell only, and return the worst first."""
    return Survey(harness, subjects, is_brief=True).run()


def rows_of(found: Sequence[Surveyed], failures: Mapping[str, Verdict]) -> list[Row]:
    """Return the table's rows, the worst first, with one for each fault of a script that has no case."""
    rows = [
        *(Row(name, verdict, function=name) for name, verdict in failures.items()),
        *(each.row for each in found),
    ]
    return sorted(rows, key=lambda row: _rank(row.verdict))


def _guarded(subject: Subject, check: Callable[[], Checked]) -> Surveyed:
    """Run a check, and turn a failure of the harness into `not_checked`, so that the others go on."""
    try:
        return Surveyed(subject, check())
    except CaseError as error:
        verdict = Verdict("not_checked", reason=error.reason)
        return Surveyed(subject, Checked(subject.record.case, verdict))


def _reasons_untried(found: Sequence[Surveyed]) -> Iterator[str | None]:
    """Yield for each result why its sizes are not valid for the function, or None if they are.

    An overrun at guessed scalars counts if all scalars overrun at those extents, and some pass at others.
    """
    passing = {each.subject.function for each in found if each.checked.verdict.outcome == "pass"}
    groups: defaultdict[tuple[str, int | None], list[bool]] = defaultdict(list)
    for each in found:
        groups[each.subject.function, each.subject.extents].append(_overruns(each.checked.verdict))
    for each in found:
        subject, verdict = each.subject, each.checked.verdict
        alike = groups[subject.function, subject.extents]
        is_certain = subject.extents and len(alike) > 1 and all(alike) and subject.function in passing
        if subject.is_guess and verdict.cause and _overruns(verdict) and not is_certain:
            yield f"{UNDEFINED}: {verdict.cause.detail}"
        else:
            yield verdict.reason if subject.sizes and each.checked.bad_sizes else None


def _overruns(verdict: Verdict) -> bool:
    return verdict.cause is not None and verdict.cause.done in _OVERRUNS


def _with(each: Surveyed, verdict: Verdict) -> Surveyed:
    return Surveyed(each.subject, dataclasses.replace(each.checked, verdict=verdict))


def _rank(verdict: Verdict) -> tuple[int, int]:
    """Return a sort key that puts the worst verdict first."""
    return WORST_FIRST.index(verdict.outcome), _BLAMES.index(verdict.blame)
