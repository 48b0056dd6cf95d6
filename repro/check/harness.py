"""The Harness: `check` in warm workers for speed, `confirm` in fresh ones for the record."""

import dataclasses
import hashlib
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from typing import Self

import msgspec
from msgspec.structs import replace

from repro.check.judge import judge
from repro.check.lowering import Lowered, Lowering
from repro.check.machine import Gpu
from repro.check.matrix import Execution, Matrix, Plan, Runs, in_each_cell, not_checked, timed
from repro.check.settings import Settings
from repro.check.workers import Workers
from repro.execute.cpu import missing_compiler
from repro.model.case import Case
from repro.model.cell import ALL_CELLS, FORK, FORK_AFTER_CUDA, SWEEP_CELLS, Cell
from repro.model.checked import Checked
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.record import release_of
from repro.model.verdict import ExecutorName, Observation, Reference
from repro.toolchain.architectures import DEFAULT_ARCH, resolve

_RIGHT_ON_THE_CPU = "the same source is right on the cpu executor, so NVRTC or ptxas may be at fault"
_REMEMBERED_KERNELS = 8192  # a few hundred bytes each


class Harness:
    """Owns the worker processes; use it in a `with`. Up to `settings.jobs` threads may call it at once."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.workers = Workers(self.settings)
        self.lowering = Lowering(self.workers, self.settings.timeout)
        self._matrix = Matrix(self.workers, self.settings.timeout)
        self._seen: OrderedDict[bytes, Execution] = OrderedDict()
        self._seen_lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.workers.close()

    @property
    def gpu(self) -> Gpu | None:
        gpu = self.workers.gpu
        return gpu if isinstance(gpu, Gpu) else None

    @property
    def executor(self) -> ExecutorName:
        chosen = self.settings.executor
        return chosen if chosen != "auto" else "gpu" if self.gpu else "cpu"

    @property
    def has_both_executors(self) -> bool:
        return self.executor == "gpu" and missing_compiler() is None

    @property
    def tvm_release(self) -> str:
        return release_of(self.workers.tvm_versions["tvm"])

    def describe(self) -> dict[str, str]:
        return {"executor": self.executor} | self._versions(self.executor, with_tvm=True)

    def require_executor(self) -> None:
        """For long work, which should not begin if no kernel could run."""
        gpu = self.workers.gpu
        if self.executor == "gpu" and not isinstance(gpu, Gpu):
            raise HarnessError(f"the gpu executor cannot run: {gpu.missing}")
        if self.executor == "cpu" and (remedy := missing_compiler()):
            raise HarnessError(remedy)

    def arch_for(self, case: Case) -> str | None:
        return resolve(case.target.arch, self.gpu.arch if self.gpu else DEFAULT_ARCH)

    def check(
        self,
        case: Case,
        *,
        executor: ExecutorName | None = None,
        cells: Sequence[Cell] = SWEEP_CELLS,
        skip_passes: Sequence[str] | None = None,
        spare_gpu: bool = False,
    ) -> Checked:
        """Run in warm workers. A verdict that will be stored or reported needs `confirm`.

        With `spare_gpu`, a kernel that the cpu executor finds misaligned is not launched: a trap would cost
        each cell its CUDA context.
        """
        self._start(case)
        if case.cell is not None:
            cells = [Cell.parse(case.cell)]
        return self._run(
            case, Plan(executor or self.executor, cells, fresh=False, spare_gpu=spare_gpu), skip_passes
        )

    def confirm(
        self,
        case: Case,
        *,
        executor: ExecutorName | None = None,
        cells: Sequence[Cell] = ALL_CELLS,
        runs: int = 1,
        explain: bool = True,
        skip_passes: Sequence[str] | None = None,
        run_timeout: float | None = None,
    ) -> Checked:
        """Run in each cell, `runs` times, in new processes. `explain` adds compute-sanitizer's evidence."""

        def sanitize(observed: Runs) -> bool:
            stages = {seen.stage for cell, row in observed.items() if cell != FORK_AFTER_CUDA for seen in row}
            hung = any(
                seen.rule in ("deadline", "launch-over-limit") for row in observed.values() for seen in row
            )
            wanted = self.settings.sanitize or (explain and bool(stages & {"launch", "compare"}))
            return wanted and not hung and "load" not in stages

        self._start(case)
        if case.cell is not None and Cell.parse(case.cell) not in cells:
            cells = [*cells, Cell.parse(case.cell)]
        plan = Plan(executor or self.executor, cells, True, runs, sanitize, run_timeout=run_timeout)
        checked = self._run(case, plan, skip_passes)
        return self._doubting_the_gpu(checked) if explain and skip_passes is None else checked

    def _doubting_the_gpu(self, checked: Checked) -> Checked:
        """Where the same source is right on the CPU, the fault may be NVIDIA's compiler's and not TVM's."""
        verdict = checked.verdict
        if (verdict.fault, verdict.blame) != ("wrong_result", "compiler") or verdict.executor != "gpu":
            return checked
        if (
            not self.has_both_executors
            or self.check(checked.case, executor="cpu", cells=[FORK]).verdict.outcome != "pass"
        ):
            return checked
        evidence = replace(verdict.evidence, notes=(*verdict.evidence.notes, _RIGHT_ON_THE_CPU))
        return dataclasses.replace(checked, verdict=replace(verdict, blame="unknown", evidence=evidence))

    def _start(self, case: Case) -> None:
        if case.workload is not None:
            self.workers.start_tvm()

    def _run(self, case: Case, plan: Plan, skip_passes: Sequence[str] | None) -> Checked:
        seconds: Counter[str] = Counter()
        arch = self.arch_for(case)
        if arch is None:
            return Checked(
                case, judge(case, Execution(not_checked("NVRTC knows nothing newer than this GPU")))
            )
        with timed(seconds, "lower"):
            lowered = self.lowering.lower(case, arch, plan.fresh, skip_passes=skip_passes)
        if lowered.steps is not None:
            case = replace(case, steps=lowered.steps, scheduled_by_tvm=True)
        kernel, repeated = lowered.kernel, False
        reference: Reference | None = None
        if kernel is None:
            execution = self._stopped(case, arch, lowered, plan, skip_passes)
        elif not kernel.launches:
            execution = Execution(not_checked("the kernel has no launches"))
        else:
            with timed(seconds, "reference"):
                kernel, reference = self.lowering.with_reference(kernel, case.workload)
            execution, repeated = self._execute(kernel, case, arch, plan, seconds)
        verdict = judge(case, execution, lowered.unsound, kernel)
        executor = execution.executor or plan.executor
        verdict = replace(
            verdict, executor=executor, reference=reference, ran_on=self._ran_on(case, arch, executor)
        )
        return Checked(case, verdict, kernel, repeated, seconds)

    def _stopped(
        self, case: Case, arch: str, lowered: Lowered, plan: Plan, skip_passes: Sequence[str] | None
    ) -> Execution:
        """With no kernel to run, it is the builder that goes through the matrix."""
        first = lowered.stopped
        if not plan.fresh or first is None or first.outcome != "fault":
            return Execution(first)
        unused = [first]

        def lower_again(cell: Cell) -> Observation:
            if cell == FORK and unused:
                return unused.pop()
            again = self.lowering.lower(case, arch, fresh=True, cell=cell, skip_passes=skip_passes)
            return again.stopped or Observation("pass")

        # The cells differ only in what CUDA does, and each but the first costs an import of TVM.
        whole = plan.cells == ALL_CELLS and plan.executor == "gpu" and self.gpu and first.rule != "deadline"
        cells = ALL_CELLS if whole else (FORK,)
        return Execution(first, in_each_cell(Plan(plan.executor, cells, True, plan.runs), lower_again))

    def _execute(
        self, kernel: Kernel, case: Case, arch: str, plan: Plan, seconds: Counter[str]
    ) -> tuple[Execution, bool]:
        if plan.fresh:
            return self._matrix.execute(kernel, case.target, arch, plan, seconds), False
        key = hashlib.blake2b(
            msgspec.json.encode((kernel, case.target, plan.executor, plan.cells, plan.spare_gpu))
        ).digest()
        with self._seen_lock:
            if key in self._seen:
                return self._seen[key], True
        execution = self._matrix.execute(kernel, case.target, arch, plan, seconds)
        with self._seen_lock:
            self._seen[key] = execution
            if len(self._seen) > _REMEMBERED_KERNELS:
                self._seen.popitem(last=False)
        return execution, False

    def _ran_on(self, case: Case, arch: str, executor: ExecutorName) -> dict[str, str]:
        return {"arch": arch} | self._versions(executor, with_tvm=case.workload is not None)

    def _versions(self, executor: ExecutorName, with_tvm: bool) -> dict[str, str]:
        facts = {"nvrtc": "{}.{}".format(*self.workers.nvrtc_version)}
        if with_tvm:
            facts |= self.workers.tvm_versions
        if executor == "gpu" and self.gpu:
            facts |= {"device": self.gpu.name, "driver_cuda": "{}.{}".format(*self.gpu.driver_cuda)}
        return facts
