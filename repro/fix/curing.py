"""Finding a workaround for every failing function of a module, and checking the module that results."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from repro.check.check_module import Surveyed, brief_survey, rows_of
from repro.check.execution import WORST_FIRST
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.check.loading import Loaded
from repro.fix.search import Sizes, Verified, at_sizes, search
from repro.isolate.threads import cancelling_pool
from repro.model.case import Case
from repro.model.checked import Checked, Row
from repro.model.kernel import Kernel
from repro.model.verdict import Outcome, Verdict

_ROUNDS = 3  # a workaround may change the tiles, and with them the sizes that are worth checking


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
    verified: Verified | None = None
    seconds_before: float | None = None

    @property
    def name(self) -> str:
        return self.was.function


def workloads_of(recipes: Mapping[str, Recipe]) -> dict[str, dict[str, Any]]:
    """Return each recipe's workload as plain data, by function."""
    return {name: each.case.workload.plain() for name, each in recipes.items() if each.case.workload}


# Makes the cured module from these recipes, by function, and reads it as `repro run` would.
Assemble = Callable[[Mapping[str, Recipe]], Loaded]


class Curing:
    """Cures the functions of `loaded`, whose verdicts are `found`. Those that are `accepted` are left alone.

    Without `has_module` there is no original module, so every function needs a recipe.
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
        worst = {name: rows[0].row for name, rows in self._rows.items()}
        self._fixed = {name: Fixed(row, row.verdict.outcome) for name, row in worst.items()}
        self._more_sizes: defaultdict[str, list[Sizes]] = defaultdict(list)

    def run(self, assemble: Assemble, rechecks_cured: bool = False) -> list[Fixed]:
        """Return each function's result, the worst first. The last module assembled has every workaround.

        A function passes only if that module gives the very kernel that passed, or one that then passes too.
        With `rechecks_cured`, each cured function is checked again in any case.
        """
        failing = [name for name, each in self._fixed.items() if each.outcome != "pass"]
        jobs = self._harness.settings.jobs
        with cancelling_pool(jobs) as functions, cancelling_pool(jobs) as candidates:
            for _ in range(_ROUNDS):
                cured = functions.map(functools.partial(self._cured, candidates), failing)
                self._fixed |= dict(zip(failing, cured, strict=True))
                if not self._loaded.failures and self._has_uncured():
                    return _worst_first(list(self._fixed.values()))
                again = assemble(self._recipes())
                if not (failing := self._with_new_sizes(again.subjects)):
                    break
            is_same = list(functions.map(self._needs_no_recheck, again.subjects))
        changed = {each.function for each, same in zip(again.subjects, is_same, strict=True) if not same}
        changed |= {name for name, each in self._fixed.items() if each.verified and rechecks_cured}
        self._recheck([each for each in again.subjects if each.function in changed.union(failing)])
        return _worst_first([*self._fixed.values(), *self._failures(again.failures)])

    def _cured(self, threads: Executor, name: str) -> Fixed:
        rows = self._rows[name]
        was = rows[0].row
        left = Fixed(was, was.verdict.outcome)
        if name in self._accepted:
            return left
        if why := why_no_workaround(rows[0].checked):
            return dataclasses.replace(left, reason=why)
        found = search(self._harness, threads, rows, self._more_sizes[name])
        if found.best is None:
            why = f"none of the {found.tried} changes that apply to it passes"
            return dataclasses.replace(left, reason="; ".join(filter(None, (was.verdict.reason, why))))
        # A workaround does not make up for a size that could not be checked.
        unchecked = next((each.row for each in rows[1:] if each.row.verdict.outcome == "not_checked"), None)
        return Fixed(
            was,
            "not_checked" if unchecked else "pass",
            in_a_sentence(found.best.sentence),
            f"{unchecked.name}: {unchecked.verdict.reason}" if unchecked else None,
            found.best,
            found.seconds_before,
        )

    def _has_uncured(self) -> bool:
        return any(it.outcome != "pass" and name not in self._accepted for name, it in self._fixed.items())

    def _recipes(self) -> dict[str, Recipe]:
        """Return a recipe for each cured function, and for each that the module would not schedule itself."""
        recipes = {}
        for name, each in self._fixed.items():
            worst = self._rows[name][0]
            is_unscheduled = worst.subject.scheduled_by in ("dlight", "TVM") and not self._loaded.is_model
            if each.verified:
                reason = f"{each.workaround} {_without_it(each.was.verdict)}"
                recipes[name] = Recipe(each.verified.case, reason)
            elif is_unscheduled or not self._has_module:
                reason = "It needs no workaround, and has the schedule that was checked."
                recipes[name] = Recipe(worst.checked.case, reason)
        return recipes

    def _with_new_sizes(self, subjects: Sequence[Subject]) -> list[str]:
        """Note the sizes in `subjects` at which a cured function is unchecked, and return those functions."""
        names = []
        for each in subjects:
            name = each.function
            if name in self._fixed and self._fixed[name].verified and not each.is_guess:
                tried = [row.subject.sizes for row in self._rows[name]] + self._more_sizes[name]
                if each.sizes not in tried:
                    self._more_sizes[name].append(each.sizes)
                    names.append(name)
        return list(dict.fromkeys(names))

    def _needs_no_recheck(self, subject: Subject) -> bool:
        """Whether a function of the cured module gives the kernel that passed, or is known not to pass."""
        if (fixed := self._fixed.get(subject.function)) is None:
            return False
        if fixed.outcome != "pass":
            return True
        passed = fixed.verified.checked if fixed.verified else self._rows[subject.function][0].checked
        sizes = getattr(passed.case.workload, "sizes", {})
        case = at_sizes(replace(subject.record.case, target=passed.case.target), sizes)
        assert passed.kernel is not None
        return _code_of(passed.kernel) == self._lowered(case, passed.verdict.ran_on["arch"])

    def _lower(self, case: Case, arch: str) -> object:
        return _code_of(self._harness.tvm.lower(case, arch, fresh=False).kernel)

    def _recheck(self, subjects: Sequence[Subject]) -> None:
        for row in reversed(rows_of(brief_survey(self._harness, subjects), {}) if subjects else []):
            verdict, earlier = row.verdict, self._fixed.get(row.function, Fixed(row, "pass"))
            why = f"in the cured module: {verdict.signature or verdict.reason}"
            failed = Fixed(earlier.was, verdict.outcome, reason=why)
            self._fixed[row.function] = earlier if verdict.outcome == "pass" else failed

    def _failures(self, still: Mapping[str, Verdict]) -> list[Fixed]:
        """Return a result for each pass that raised and was left out: cured unless it `still` raises."""
        return [
            Fixed(row, "fault", reason="no change to a function avoids it")
            if row.name in still or row.verdict.cause is None
            else Fixed(row, "pass", f"The model is legalised without the pass {row.verdict.cause.name}.")
            for row in rows_of([], {**still, **self._loaded.failures})
        ]


def why_no_workaround(failing: Checked) -> str | None:
    """Return why no workaround can exist for this failure, or None if a search is worth making."""
    verdict = failing.verdict
    if verdict.outcome == "not_checked":
        return verdict.reason if failing.kernel or verdict.stage != "lower" else None
    if failing.case.is_raw:
        return "a raw kernel has no function to schedule again"
    if verdict.outcome == "rejected":
        return f"TVM refuses the schedule as it is written: {verdict.reason}"
    if verdict.blame == "schedule":
        own = verdict.unsound[0] if verdict.unsound else verdict.cause and verdict.cause.detail
        what = own or verdict.signature
        return f"the fault is in the function or its schedule as written, not in TVM: {what}"
    return f"the fault lies in the environment. {verdict.advice}" if verdict.blame == "environment" else None


def in_a_sentence(words: str) -> str:
    return f"{words if words.startswith('dlight') else words[0].upper() + words[1:]}."


def _without_it(verdict: Verdict) -> str:
    cause = f", caused by {verdict.cause.name}" if verdict.cause else ""
    return f"Without that: {verdict.fault or verdict.reason}{cause}."


def _code_of(kernel: Kernel | None) -> object:
    return kernel and (kernel.source, kernel.launches)


def _worst_first(results: list[Fixed]) -> list[Fixed]:
    return sorted(results, key=lambda each: (WORST_FIRST.index(each.outcome), each.workaround is None))
