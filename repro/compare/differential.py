"""Differential testing of one case: lower it on both builds, and run it where the kernels differ."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.compare.builds import Builds
from repro.compilers.protocol import Lowered
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.cuda_source import in_fixed_order

# same: both builds gave the same kernel or error, so the case need not run.
# unsteady: TVM lowers the case differently each time, or its kernel fails only now and then.
Result = Literal["same", "both_pass", "both_fail", "regression", "fix", "unsound", "unsteady", "not_checked"]
_TRIES = 12  # LoopPartition, for one, makes other choices from run to run
_NEAR_THE_DEADLINE = 0.25  # a stage that takes this share of it on one build may miss it on the other


@dataclass(frozen=True)
class Change:
    """A case that passes on one build, with its failing run on the other, `fails_on`."""

    case: Case
    failing: Checked
    fails_on: Harness


@dataclass(frozen=True)
class Compared:
    result: Result
    change: Change | None = None
    reason: str | None = None  # why it was not checked


class Differential:
    """Compares cases on two builds. Any thread may call it.

    Identical kernels are run only until each build has run one and one has passed, which shows that the
    machine works.
    """

    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._lock = threading.Lock()
        self._has_run: set[Harness] = set()
        self._has_passed = False
        self._failures: dict[Harness, str] = {}

    def compare(self, case: Case) -> Compared:
        old, new = self._builds.old, self._builds.new
        if (arch := new.arch_for(case)) is None:
            return Compared("not_checked", reason="NVRTC knows nothing newer than this GPU")
        outputs = [_output(case, harness.tvm.lower(case, arch, fresh=False)) for harness in (old, new)]
        if outputs[0] == outputs[1]:
            for harness in {old, new} - (self._has_run if self._has_passed else set()):
                self._check(harness, case)
            return Compared("same")
        before, after = self._check(old, case), self._check(new, case)
        for name, checked in (("old", before), ("new", after)):
            if checked.verdict.outcome == "not_checked":
                return Compared("not_checked", reason=f"on the {name} build, {checked.verdict.reason}")
        passed = [checked for checked in (before, after) if checked.verdict.outcome == "pass"]
        if len(passed) != 1:
            return Compared("both_pass" if passed else "both_fail")
        if not passed[0].verdict.is_sound:
            return Compared("unsound")
        change = Change(case, after, new) if passed[0] is before else Change(case, before, old)
        if _is_only_slower(change.failing, passed[0], new.settings.timeout):
            return Compared("unsteady")
        return Compared("regression" if change.fails_on is new else "fix", change)

    def why_nothing_ran(self) -> str | None:
        """Return why the comparison proves nothing, or None if both builds ran a kernel and one passed."""
        for name, harness in (("new", self._builds.new), ("old", self._builds.old)):
            if harness not in self._has_run or not self._has_passed:
                first = f" (the first case: {self._failures[harness]})" if harness in self._failures else ""
                verb = "passed" if harness in self._has_run else "ran"
                return f"no kernel of the {name} build {verb}{first}"
        return None

    def _check(self, harness: Harness, case: Case) -> Checked:
        checked = check(harness, case)
        verdict = checked.verdict
        with self._lock:
            self._has_passed |= verdict.outcome == "pass"
            if verdict.checks:
                self._has_run.add(harness)
            if verdict.outcome != "pass":
                self._failures.setdefault(harness, str(verdict.signature or verdict.reason))
        return checked


def check(harness: Harness, case: Case) -> Checked:
    """Check a case, on the second device first: a GPU can hide a race by luck and so fake a change."""
    if (second := harness.second_device) is not None:
        checked = harness.check(case, executor=second.name, cells=[FORK])
        if cross_check.settles_it(checked.verdict):
            return checked
    return harness.check(case, cells=[FORK])


def passes(harness: Harness, case: Case) -> bool:
    verdict = check(harness, case).verdict
    return verdict.outcome == "pass" and verdict.is_sound


def is_steady(builds: Builds, change: Change) -> bool:
    """Whether, over repeated tries, one build always passes and the other fails at least half the time."""
    tries = range(0 if change.failing.verdict.fault == "timeout" else _TRIES)
    if not all(passes(builds.other_than(change.fails_on), change.case) for _ in tries):
        return False
    return 2 * sum(not passes(change.fails_on, change.case) for _ in tries) >= len(tries)


def confirmed(builds: Builds, change: Change) -> Change | None:
    """Run the case on both builds in new processes. Return the change they show, or None."""

    def confirm(harness: Harness) -> Checked:
        seconds = cross_check.launch_seconds(
            harness.device, cross_check.sightings_in([], [change.failing.verdict]), harness.settings.timeout
        )
        checked = harness.confirm(change.case, cells=[FORK], run_timeout=seconds)
        second = harness.on_second_device(change.case) if checked.verdict.outcome == "pass" else None
        verdict = cross_check.together(checked.verdict, second)[0]
        return harness.with_cause(Checked(checked.case, verdict, checked.kernel))

    with ThreadPoolExecutor(2) as threads:
        failing, passing = threads.map(confirm, (change.fails_on, builds.other_than(change.fails_on)))
    is_change = passing.verdict.outcome == "pass" and failing.verdict.outcome in ("fault", "rejected")
    return Change(change.case, failing, change.fails_on) if is_change else None


def _output(case: Case, lowered: Lowered) -> object:
    """Return a value that is equal for two builds only if running the case could show no difference."""
    if lowered.kernel is not None:
        return replace(lowered.kernel, source=in_fixed_order(lowered.kernel.source))
    verdict = judge(case, Execution(lowered.stopped))
    return verdict.outcome, verdict.symptom


def _is_only_slower(failing: Checked, passing: Checked, timeout: float) -> bool:
    is_late = failing.verdict.fault == "timeout"
    return is_late and max(passing.seconds.values(), default=0) > _NEAR_THE_DEADLINE * timeout
