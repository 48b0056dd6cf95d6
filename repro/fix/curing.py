"""Curing every failing function of a module, and checking that the cured module builds what passed."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from repro.check.check_module import Surveyed, brief_survey, rows_of
from repro.check.execution import WORST_FIRST
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.check.loading import Loaded
from repro.fix.search import Cure, Sizes, at_sizes, search
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.rows import Row
from repro.model.verdict import Outcome, Verdict

_ROUNDS = 3  # a cure's tiles have other edges, so it may bring sizes that have not been tried


@dataclass(frozen=True)
class Recipe:
    """How a function of the cured module is made from its workload."""

    case: Case
    reason: str


@dataclass(frozen=True)
class Fixed:
    """What became of one function, or of a fault that has no function."""

    was: Row  # at its worst size
    outcome: Outcome
    workaround: str | None = None  # a sentence
    reason: str | None = None  # why it does not pass
    cure: Cure | None = None
    seconds_before: float | None = None

    @property
    def name(self) -> str:
        return self.was.function


def workloads_of(recipes: Mapping[str, Recipe]) -> dict[str, dict[str, Any]]:
    """As plain data, by function."""
    return {name: each.case.workload.plain() for name, each in recipes.items() if each.case.workload}


# Makes the cured module from these recipes, by function, and reads it as `repro run` would.
Assemble = Callable[[Mapping[str, Recipe]], Loaded]


class Curing:
    """`found` is the survey of `loaded`. Functions that are `accepted` stay as they are.

    Unless it `has_module`, the cured module is made of recipes alone.
    """

    def __init__(
        self,
        harness: Harness,
        loaded: Loaded,
        found: Sequence[Surveyed],
        accepted: Collection[str],
        has_module: bool,
    ) -> None:
        self._has_module, self._lowered = has_module, functools.cache(self._lower)
        self._harness, self._loaded, self._accepted = harness, loaded, accepted
        self._rows: defaultdict[str, list[Surveyed]] = defaultdict(list)
        for each in found:
            self._rows[each.subject.function].append(each)
        self._fixed = {
            name: Fixed(rows[0].row, rows[0].row.verdict.outcome) for name, rows in self._rows.items()
        }
        self._more_sizes: defaultdict[str, list[Sizes]] = defaultdict(list)

    def run(self, assemble: Assemble, checks_cures_again: bool = False) -> list[Fixed]:
        """The result for each function, the worst first. The last module that was assembled has every cure.

        A function passes only if that module gives the very kernel that passed, or one that then passes too.
        With `checks_cures_again`, a cured function must also pass as that module presents it.
        """
        failing = [name for name, each in self._fixed.items() if each.outcome != "pass"]
        jobs = self._harness.settings.jobs
        functions, candidates = ThreadPoolExecutor(jobs), ThreadPoolExecutor(jobs)
        try:
            for _ in range(_ROUNDS):
                cured = functions.map(functools.partial(self._cured, candidates), failing)
                self._fixed |= dict(zip(failing, cured, strict=True))
                if not self._loaded.failures and self._is_hopeless():
                    return _worst_first(list(self._fixed.values()))
                again = assemble(self._recipes())
                if not (failing := self._with_new_sizes(again.subjects)):
                    break
            is_same = list(functions.map(self._is_settled, again.subjects))
        finally:
            for threads in (functions, candidates):
                threads.shutdown(wait=False, cancel_futures=True)
        changed = {each.function for each, same in zip(again.subjects, is_same, strict=True) if not same}
        changed |= {name for name, each in self._fixed.items() if each.cure and checks_cures_again}
        self._judge_again([each for each in again.subjects if each.function in changed.union(failing)])
        return _worst_first([*self._fixed.values(), *self._failures(again.failures)])

    def _cured(self, threads: Executor, name: str) -> Fixed:
        rows = self._rows[name]
        was = rows[0].row
        left = Fixed(was, was.verdict.outcome)
        if name in self._accepted:
            return left
        if why := why_incurable(rows[0].checked):
            return dataclasses.replace(left, reason=why)
        found = search(self._harness, threads, rows, self._more_sizes[name])
        if found.cure is None:
            why = f"none of the {found.tried} changes that apply to it passes"
            return dataclasses.replace(left, reason="; ".join(filter(None, (was.verdict.reason, why))))
        # A cure does not make up for a size that could not be checked.
        unchecked = next((each.row for each in rows[1:] if each.row.verdict.outcome == "not_checked"), None)
        return Fixed(
            was,
            "not_checked" if unchecked else "pass",
            in_a_sentence(found.cure.sentence),
            f"{unchecked.name}: {unchecked.verdict.reason}" if unchecked else None,
            found.cure,
            found.seconds_before,
        )

    def _is_hopeless(self) -> bool:
        return any(
            each.outcome != "pass" and name not in self._accepted for name, each in self._fixed.items()
        )

    def _recipes(self) -> dict[str, Recipe]:
        """Outside a model nothing schedules a function, so one that passed under dlight needs a recipe."""
        recipes = {}
        for name, each in self._fixed.items():
            worst = self._rows[name][0]
            is_open = worst.subject.scheduled_by in ("dlight", "TVM") and not self._loaded.is_model
            if each.cure:
                recipes[name] = Recipe(
                    each.cure.case, f"{each.workaround} {_without_the_cure(each.was.verdict)}"
                )
            elif is_open or not self._has_module:
                recipes[name] = Recipe(
                    worst.checked.case, "It needs no cure, and has the schedule that was checked."
                )
        return recipes

    def _with_new_sizes(self, subjects: Sequence[Subject]) -> list[str]:
        """The cured functions that `subjects` have at sizes which no check has met. Those are noted."""
        names = []
        for each in subjects:
            name = each.function
            if name in self._fixed and self._fixed[name].cure and not each.is_guess:
                tried = [row.subject.sizes for row in self._rows[name]] + self._more_sizes[name]
                if each.sizes not in tried:
                    self._more_sizes[name].append(each.sizes)
                    names.append(name)
        return list(dict.fromkeys(names))

    def _is_settled(self, subject: Subject) -> bool:
        """Whether a function of the cured module gives the kernel that passed, or is known not to pass."""
        if (fixed := self._fixed.get(subject.function)) is None:
            return False
        if fixed.outcome != "pass":
            return True
        passed = fixed.cure.checked if fixed.cure else self._rows[subject.function][0].checked
        sizes = getattr(passed.case.workload, "sizes", {})
        case = at_sizes(replace(subject.record.case, target=passed.case.target), sizes)
        return _code_of(passed) == self._lowered(case, passed.verdict.ran_on["arch"])

    def _lower(self, case: Case, arch: str) -> object:
        kernel = self._harness.tvm.lower(case, arch, fresh=False).kernel
        return kernel and (kernel.source, kernel.launches)

    def _judge_again(self, subjects: Sequence[Subject]) -> None:
        for row in reversed(rows_of(brief_survey(self._harness, subjects), {}) if subjects else []):
            verdict, earlier = row.verdict, self._fixed.get(row.function, Fixed(row, "pass"))
            why = f"in the cured module: {verdict.signature or verdict.reason}"
            is_good = verdict.outcome == "pass"
            self._fixed[row.function] = (
                earlier if is_good else Fixed(earlier.was, verdict.outcome, reason=why)
            )

    def _failures(self, still: Mapping[str, Verdict]) -> list[Fixed]:
        """A pass that raised was left out, which is a cure if it does not raise on the cured module."""
        return [
            Fixed(row, "fault", reason="no change to a function gets around it")
            if row.name in still or row.verdict.cause is None
            else Fixed(row, "pass", f"The model is legalised without the pass {row.verdict.cause.name}.")
            for row in rows_of([], {**still, **self._loaded.failures})
        ]


def why_incurable(failing: Checked) -> str | None:
    """None where a search for a cure is worth making."""
    verdict = failing.verdict
    if verdict.outcome == "not_checked":
        return verdict.reason if failing.kernel or verdict.stage != "lower" else None
    if failing.case.is_raw:
        return "a raw kernel has no function to schedule again"
    if verdict.outcome == "rejected":
        return f"TVM refuses the schedule as it is written: {verdict.reason}"
    if verdict.blame == "schedule":
        own = verdict.unsound[0] if verdict.unsound else verdict.cause and verdict.cause.detail
        return (
            f"the fault is in the function or its schedule as written, not in TVM: {own or verdict.signature}"
        )
    return f"the fault lies in the environment. {verdict.advice}" if verdict.blame == "environment" else None


def in_a_sentence(words: str) -> str:
    return f"{words if words.startswith('dlight') else words[0].upper() + words[1:]}."


def _without_the_cure(verdict: Verdict) -> str:
    cause = f", caused by {verdict.cause.name}" if verdict.cause else ""
    return f"Without that: {verdict.fault or verdict.reason}{cause}."


def _code_of(checked: Checked) -> object:
    assert checked.kernel is not None
    return checked.kernel.source, checked.kernel.launches


def _worst_first(results: list[Fixed]) -> list[Fixed]:
    return sorted(results, key=lambda each: (WORST_FIRST.index(each.outcome), each.workaround is None))
