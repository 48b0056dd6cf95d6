"""Checking many functions side by side, and putting the worst first."""

import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from repro.check.execution import WORST_FIRST
from repro.check.harness import Harness
from repro.check.subjects import Subject
from repro.model.checked import Checked
from repro.model.errors import CaseError
from repro.model.soundness import UNDEFINED
from repro.model.verdict import Verdict

_BLAMES = ("compiler", "unknown", "schedule", "environment", None)


@dataclass(frozen=True)
class Surveyed:
    subject: Subject
    checked: Checked


def survey(
    harness: Harness,
    subjects: Sequence[Subject],
    runs: int = 1,
    on_each: Callable[[Surveyed], None] | None = None,
) -> list[Surveyed]:
    """Each is checked in warm workers, and a function's fault confirmed once in fresh ones.

    Sizes of our own choosing that a function does not allow are left out, unless it allows none of them.
    `on_each` runs in any thread.
    """

    is_thorough = runs > 1 or harness.settings.sanitize

    def check(subject: Subject) -> Surveyed:
        case = subject.record.case
        found = _guarded(
            subject, lambda: harness.confirm(case, runs=runs) if is_thorough else harness.check(case)
        )
        if on_each is not None:
            on_each(found)
        return found

    def settle(each: Surveyed) -> Surveyed:
        if (
            is_thorough
            or each.checked.verdict.outcome != "fault"
            or _is_not_allowed(each.subject, each.checked)
        ):
            return each
        if first[each.subject.function, each.checked.verdict.fault] is each:
            again = _guarded(each.subject, lambda: harness.confirm(each.subject.record.case))
            if again.checked.verdict.outcome == "fault":  # a race need not show twice
                return again
        return Surveyed(each.subject, harness.with_cause(each.checked))

    harness.start_ahead()
    threads = ThreadPoolExecutor(harness.settings.jobs)
    try:
        found = list(threads.map(check, subjects))
        first = {
            (each.subject.function, each.checked.verdict.fault): each
            for each in reversed(found)
            if not _is_not_allowed(each.subject, each.checked)
        }
        found = list(threads.map(settle, found))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    allowed = {each.subject.function for each in found if not _is_not_allowed(each.subject, each.checked)}
    kept = [
        _as_unchecked(each) if _is_not_allowed(each.subject, each.checked) else each
        for each in found
        if each.subject.is_asked_for
        or each.subject.function not in allowed
        or not _is_not_allowed(each.subject, each.checked)
    ]
    return sorted(kept, key=lambda each: _rank(each.checked.verdict))


def _guarded(subject: Subject, check: Callable[[], Checked]) -> Surveyed:
    """The harness's trouble with one function must not cost the others their verdicts."""
    try:
        return Surveyed(subject, check())
    except CaseError as error:
        verdict = Verdict("not_checked", reason=str(error).rpartition("\n")[2])
        return Surveyed(subject, Checked(subject.record.case, verdict))


def _is_not_allowed(subject: Subject, checked: Checked) -> bool:
    verdict = checked.verdict
    overruns = verdict.cause is not None and verdict.cause.damage.endswith("outside in tvmscript")
    return bool(subject.sizes) and (
        (verdict.reason or "").startswith(UNDEFINED) or (subject.is_guess and overruns)
    )


def _as_unchecked(each: Surveyed) -> Surveyed:
    verdict = each.checked.verdict
    why = verdict.reason if verdict.cause is None else f"{UNDEFINED}: {verdict.cause.detail}"
    unchecked = Verdict(
        "not_checked",
        reason=f"{why}. Give sizes that it allows",
        executor=verdict.executor,
        ran_on=verdict.ran_on,
    )
    return Surveyed(each.subject, dataclasses.replace(each.checked, verdict=unchecked))


def _rank(verdict: Verdict) -> tuple[int, int]:
    return WORST_FIRST.index(verdict.outcome), _BLAMES.index(verdict.blame)
