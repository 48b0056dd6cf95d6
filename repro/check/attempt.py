"""One attempt at a case: lowering it, running its kernel and judging what was seen."""

import dataclasses
import tempfile
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.execution import Execution, Memo
from repro.check.judge import (
    has_oversized_cache,
    judge,
    with_host_reference,
    with_input_sets,
    with_own_violation,
)
from repro.check.matrix import RunPlan, execute_on_each_set, in_each_cell, timed
from repro.check.narrowing import Narrowing
from repro.compilers.protocol import Lowered, Referenced
from repro.devices.protocol import Job
from repro.model.case import Case
from repro.model.cell import ALL_CELLS, FORK, Cell
from repro.model.checked import BadSizes, Checked
from repro.model.soundness import UNDEFINED_SHAPE
from repro.model.verdict import Observation, not_checked
from repro.model.workloads import Graph

if TYPE_CHECKING:
    from repro.check.harness import Harness


class Attempts:
    """Takes cases through a harness's compilers and devices. `memo` holds the results of warm runs."""

    def __init__(self, harness: "Harness", memo: Memo) -> None:
        self._harness, self._memo = harness, memo

    def run(self, case: Case, plan: RunPlan, skip_passes: Sequence[str] | None) -> tuple[Checked, bool]:
        """Lower, run and judge the case once. Also return whether a hang or a death calls for a retry."""
        seconds: Counter[str] = Counter()
        arch, compiler = self._harness.arch_for(case), self._harness.compiler_for(case)
        if arch is None:
            return Checked(
                case, judge(case, Execution(not_checked("NVRTC knows nothing newer than this GPU")))
            ), False
        with timed(seconds, "lower"):
            lowered = compiler.lower(case, arch, plan.fresh, skip_passes=skip_passes)
        if lowered.steps is not None:
            case = replace(case, steps=lowered.steps, scheduled_by_tvm=True)
        kernel, repeated = lowered.kernel, False
        is_oversized = (
            kernel and lowered.shared_read and has_oversized_cache(case, kernel, lowered.shared_read)
        )
        if is_oversized and case.target.arch == "native":
            # Code for one GPU alone may pass 48 KiB, which would hide a tile that fails on every other.
            arch = arch.removesuffix("a")
        given = None
        if kernel is None:
            execution = self._without_a_kernel(case, arch, lowered, plan, skip_passes)
        elif not kernel.launches:
            execution = Execution(not_checked("the kernel has no launches"))
        else:
            with timed(seconds, "reference"):
                given = compiler.with_reference(kernel, case.workload)
            if given.on_host and given.on_host.is_undefined:
                execution = Execution(not_checked(given.on_host.why_none or ""))
            elif given.why_not_run:
                execution = Execution(not_checked(given.why_not_run))
            else:
                execution, repeated = self._execute_once(given, case, arch, plan, seconds)
            execution = with_own_violation(execution, given.on_host) if given.on_host else execution
            kernel = given.kernel_for(execution.deciding_set)
        device = self._harness.device_for(case, execution.executor or plan.device.name)
        ran_on = {"arch": arch} | device.facts() | compiler.versions()
        verdict = judge(case, execution, lowered.unsound, kernel, plan.must_inspect, lowered.shared_read)
        verdict = replace(verdict, executor=device.name, ran_on=ran_on)
        verdict = replace(verdict, reference=given.reference) if given else verdict
        if cross_check.may_be_a_harmless_race(verdict) and self._has_correct_ir(
            Checked(case, verdict, kernel)
        ):
            verdict = cross_check.as_a_harmless_race(verdict)
        sets = given.sets if given else ()
        verdict = with_input_sets(verdict, sets, execution)
        is_undefined = lowered.stopped is not None and lowered.stopped.rule == UNDEFINED_SHAPE
        bad_sizes: BadSizes | None = "undefined" if is_undefined else None
        if given and given.on_host:
            verdict, bad_sizes = with_host_reference(verdict, case, given.on_host)
        checked = Checked(
            case,
            verdict,
            kernel,
            repeated,
            seconds,
            is_confirmed=plan.fresh,
            input_sets=sets,
            bad_sizes=bad_sizes,
        )
        return checked, execution.is_doubtful and not repeated

    def _has_correct_ir(self, failing: Checked) -> bool:
        if isinstance(failing.case.workload, Graph):
            return Narrowing(self._harness, failing).is_each_function_right
        return self._harness.compiler_for(failing.case).has_correct_ir(failing)

    def _without_a_kernel(
        self, case: Case, arch: str, lowered: Lowered, plan: RunPlan, skip_passes: Sequence[str] | None
    ) -> Execution:
        """Return the execution of a case that gave no kernel: lowering itself goes through the matrix."""
        first = lowered.stopped
        if not plan.fresh or first is None or first.outcome != "fault":
            return Execution(first)
        unused = [first]

        def lower_again(cell: Cell) -> Observation:
            if cell == FORK and unused:
                return unused.pop()
            again = self._harness.compiler_for(case).lower(
                case, arch, fresh=True, cell=cell, skip_passes=skip_passes
            )
            return again.stopped or Observation("pass")

        # The cells differ only in what CUDA does, and each but the first costs an import of TVM.
        whole = plan.cells == ALL_CELLS and plan.device.hardware() and first.rule != "deadline"
        return Execution(
            first, in_each_cell(dataclasses.replace(plan, cells=ALL_CELLS if whole else (FORK,)), lower_again)
        )

    def _execute_once(
        self, given: Referenced, case: Case, arch: str, plan: RunPlan, seconds: Counter[str]
    ) -> tuple[Execution, bool]:
        """Execute the kernel, or reuse an earlier warm run of the same one. Also return whether it did."""
        if plan.fresh:
            return self._execute(given, case, arch, plan, seconds), False
        how = case.target, case.is_raw, plan.device.name, plan.cells, plan.screen, plan.audit
        key = Memo.key(given.kernel, given.sets[1:], *how)
        if earlier := self._memo.get(key):
            return earlier, True
        if plan.device.traits.is_hardware and not plan.is_retry:  # a hang holds one of its few warm workers
            plan = dataclasses.replace(
                plan, launch_seconds=min(self._harness.settings.timeout, cross_check.QUICK_SECONDS)
            )
        execution = self._execute(given, case, arch, plan, seconds)
        # What was not checked for want of room may be next time.
        was_checked = execution.deciding(case.cell).outcome != "not_checked" and not execution.skipped_sets
        if was_checked and (plan.is_retry or not execution.is_doubtful):
            self._memo.keep(key, execution)
        return execution, False

    def _execute(
        self, given: Referenced, case: Case, arch: str, plan: RunPlan, seconds: Counter[str]
    ) -> Execution:
        with tempfile.TemporaryDirectory(
            dir=self._harness.scratch.path, ignore_cleanup_errors=True
        ) as folder:
            native = self._harness.native_arch if case.target.kind == "cuda" else arch
            by_tvm = self._harness.compiler_for(case).uses_tvm_runtime
            job = Job(folder, given.kernel, case.target, arch, native, by_tvm, plan.fresh, plan.is_retry)
            return execute_on_each_set(job, given.sets, plan, seconds)
