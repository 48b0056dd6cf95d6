"""The reducer's predicate: whether a candidate still has the failure. It runs no more stages than needed."""

import dataclasses
import math
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.compilers.tvm.edits.candidate import Candidate, Loop, lets_tvm_choose, with_steps
from repro.compilers.tvm.messages.lowering import Fit
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.soundness import kinds_of
from repro.model.step import Step
from repro.model.verdict import Verdict
from repro.model.workloads import Graph, Shipped, TVMScript
from repro.store.dedup import defect_of


class Oracle:
    """Decides whether a candidate fails with the cause, symptom and blame of `verdict`, on the same device.

    It turns down a candidate that breaks a further soundness rule, or that `admits` refuses. Each is run at
    most once, and any thread may ask.
    """

    def __init__(
        self, harness: Harness, verdict: Verdict, admits: Callable[[Case], bool] | None = None
    ) -> None:
        self._harness, self._verdict, self._admits = harness, verdict, admits
        self._rules = kinds_of(verdict.broken_rules)
        self._cause = defect_of(verdict)
        self._checked: dict[Case, Checked] = {}
        self._asked: set[Case] = set()

    @property
    def runs(self) -> int:
        """The number of cases that were lowered. Repairs cost far less, and do not count."""
        return len(self._asked)

    def fit(self, candidate: Candidate, to_pass: bool = False) -> Candidate | None:
        """Repair the candidate so that TVM accepts its schedule. Return None if it is already ruled out.

        A failure while scheduling needs no thread bindings, so they are added only if it is meant `to_pass`.
        """
        case, fault = candidate.case, self._verdict.fault
        if isinstance(case.workload, Graph):
            types = self._harness.tvm.types_of(case.workload)
            return Candidate(case, types=types) if types else None
        if not self._harness.tvm.accepts(case) or lets_tvm_choose(case) or isinstance(case.workload, Shipped):
            return candidate
        assert case.workload is not None
        early = self._verdict.stage == "schedule" and not to_pass
        request = Fit(
            case.workload.plain(),
            msgspec.to_builtins(case.steps),
            sorted(candidate.exact_splits),
            bind=not early and fault != "missing_thread_binding",
            keep_error=early,
        )
        # What stopped the repair may be the very failure that is wanted.
        unfitted = candidate if early else None
        try:
            fitted = self._harness.tvm.workers().ask(request, self._harness.settings.timeout)
            if fitted is None:
                return unfitted
            steps = msgspec.convert(fitted.steps, tuple[Step, ...])
        except (WorkerLost, InputError, msgspec.ValidationError):
            return unfitted
        if not kinds_of(fitted.unsound) <= self._rules:
            return None
        loops = msgspec.convert(fitted.loops, dict[str, Loop])
        return with_steps(Candidate(case, loops, _exact_splits(steps, loops)), steps)

    def fails_alike(self, case: Case) -> Checked | None:
        """Return the case's run if it has the same cause, symptom and blame, and is no less sound."""
        self._asked.add(case)
        is_early = self._verdict.stage in ("schedule", "lower", "compile")
        try:
            checked = self._early_check(case) if is_early else self._check(case)
        except (InputError, CaseError):  # a candidate that cannot be run says nothing about the user's input
            return None
        if checked is None or not self._has_same_symptom(checked.verdict):
            return None
        if self._cause is not None:
            checked = self._harness.with_cause(checked)
        is_kept = self._cause is None or self._cause.is_kept_by(checked.verdict.cause)
        same = checked.verdict.blame == self._verdict.blame and is_kept
        is_alike = same and self._stays_in_bounds(case) and (self._admits is None or self._admits(case))
        return checked if is_alike else None

    def passes(self, case: Case) -> bool:
        self._asked.add(case)
        try:
            verdict = self._check(case).verdict
        except (InputError, CaseError):
            return False
        return verdict.outcome == "pass" and kinds_of(verdict.broken_rules) <= self._rules

    def _stays_in_bounds(self, case: Case) -> bool:
        """Whether a TVMScript function whose extents were edited still stays inside its buffers."""
        is_at_fault = self._verdict.cause is not None and self._verdict.cause.kind == "workload"
        if is_at_fault or not isinstance(case.workload, TVMScript):
            return True
        try:
            answer = self._harness.tvm.host_reference(case.workload, 0)
        except InputError:
            return False
        return answer.violation is None and not answer.is_undefined

    def _has_same_symptom(self, verdict: Verdict) -> bool:
        return verdict.symptom == self._verdict.symptom and kinds_of(verdict.broken_rules) <= self._rules

    def _check(self, case: Case) -> Checked:
        if case not in self._checked:
            checked = self._harness.check(case, executor=self._verdict.executor, cells=[FORK])
            if not self._has_same_symptom(checked.verdict):
                checked = dataclasses.replace(checked, kernel=None)  # its expected output can be large
            self._checked[case] = checked
        return self._checked[case]

    def _early_check(self, case: Case) -> Checked | None:
        """Check a case only up to the stage of a compile-time fault, without running its kernel."""
        if self._verdict.stage == "compile":
            checked = self._harness.check(case, cells=[])
            return dataclasses.replace(checked, verdict=self._with_device(checked.verdict))
        arch = self._harness.arch_for(case)
        lowered = None if arch is None else self._harness.tvm.lower(case, arch, fresh=False)
        if lowered is None or lowered.stopped is None:
            return None
        if lowered.steps is not None:
            case = replace(case, steps=lowered.steps, scheduled_by_tvm=True)
        return Checked(case, self._with_device(judge(case, Execution(lowered.stopped), lowered.unsound)))

    def _with_device(self, verdict: Verdict) -> Verdict:
        """Return the verdict as if it came from the device of the original failure."""
        return replace(verdict, executor=self._verdict.executor, ran_on=self._verdict.ran_on)


def _exact_splits(steps: tuple[Step, ...], loops: dict[str, Loop]) -> frozenset[str]:
    """Return the first result of each split whose factors divide its loop exactly."""

    def extent(handle: str) -> int:
        return loops.get(handle, Loop()).extent or 0

    splits = (step for step in steps if step.op == "split" and step.defines)
    return frozenset(
        s.defines[0] for s in splits if math.prod(map(extent, s.defines)) == extent(s.uses[0]) > 0
    )
