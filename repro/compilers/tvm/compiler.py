"""From a Case to a Kernel with its right answer, through the workers."""

import functools
import sys
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from repro.compilers.numpy_reference import NumpyReference
from repro.compilers.tvm.environment import why_tvm_is_broken
from repro.compilers.tvm.messages.lowering import (
    ListStages,
    Lower,
    LowerReply,
    Plain,
    Stages,
    Stop,
    TvmFolder,
    TvmVersions,
)
from repro.compilers.tvm.messages.reference import RightAnswer, RunUnscheduled
from repro.devices.cpu.compiler import compiler_command
from repro.devices.cuda.messages import NvrtcVersion
from repro.devices.lost_workers import observe_loss
from repro.devices.pools import LIFETIME, build_pool
from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.scratch import Scratch
from repro.isolate.worker import WorkerLost
from repro.model.case import Case, Rewritten
from repro.model.cell import FORK, Cell
from repro.model.errors import HarnessError, MachineError
from repro.model.input_sets import InputSet
from repro.model.kernel import Kernel
from repro.model.settings import Settings
from repro.model.soundness import BrokenRule
from repro.model.step import Step
from repro.model.verdict import (
    Blame,
    Evidence,
    Observation,
    Reference,
)
from repro.model.workloads import TVMScript, Workload


class Workers:
    """Nothing starts until it is needed, and `close` leaves no process or file. Any thread may call it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.scratch = Scratch()
        self.fleet = Fleet(self.scratch.path)

    @property
    def lowering(self) -> Pool:
        return self.builder(FORK)

    @property
    def building(self) -> Pool:
        return build_pool(self.fleet, self._settings.jobs)

    @property
    def tvm_versions(self) -> dict[str, str]:
        return self.fleet.fact(self._pool(FORK), TvmVersions())

    @property
    def tvm_folder(self) -> str:
        return self.fleet.fact(self._pool(FORK), TvmFolder())

    @property
    def nvrtc_version(self) -> tuple[int, int]:
        return self.fleet.fact(self.building, NvrtcVersion())

    def builder(self, cell: Cell) -> Pool:
        """Workers that have TVM. It raises as `require_sound_tvm` does, so no work meets a broken TVM."""
        self.require_sound_tvm()
        return self._pool(cell)

    def require_sound_tvm(self) -> None:
        """Raise MachineError, with the remedy, if TVM cannot build a known-good convolution."""
        python = self._settings.tvm_python or sys.executable
        if why := self.fleet.once("broken TVM", lambda: why_tvm_is_broken(self._pool(FORK), python)):
            raise MachineError(why)

    def start_tvm(self) -> None:
        """Let TVM's slow import overlap with whatever comes next."""
        self._tvm_host("clean").launch()

    def close(self) -> None:
        self.fleet.close()
        self.scratch.close()

    def _pool(self, cell: Cell) -> Pool:
        return self.fleet.pool(
            ("builder", cell), self._tvm_host(cell.parent), cell.start, self._settings.jobs, LIFETIME
        )

    def _tvm_host(self, parent: str) -> Host:
        setup = "repro.compilers.tvm.lowering.service:touch_cuda" if parent == "cuda" else None
        # Without this, TVM compiles the CUDA itself wherever it finds a driver.
        environment = {"TVM_COMPILE_FORCE_FALLBACK": "1", **dict(self._settings.tvm_environment)}
        return self.fleet.host(
            ("tvm", parent),
            [
                "repro.compilers.tvm.lowering.service",
                "repro.compilers.tvm.cause.service",
                "repro.compilers.tvm.lowering.preloading",
            ],
            environment,
            setup,
            self._settings.tvm_python,
        )


class Lowered(msgspec.Struct, frozen=True):
    """A kernel, or the observation that stopped it."""

    kernel: Kernel | None = None
    stopped: Observation | None = None
    steps: tuple[Step, ...] | None = None  # where TVM chose them
    unsound: tuple[BrokenRule, ...] = ()
    passes: tuple[str, ...] = ()  # these two only where passes are watched
    running_pass: str | None = None
    shared_read: int | None = None


class Referenced(msgspec.Struct, frozen=True):
    """A kernel that holds the first of its input `sets`. For a TIR function, `answer` says more."""

    kernel: Kernel
    reference: Reference
    sets: tuple[InputSet, ...] = ()  # none for a ready kernel, which brings its own inputs
    answer: RightAnswer | None = None

    def kernel_for(self, number: int) -> Kernel:
        return self.sets[number].applied_to(self.kernel) if number else self.kernel


class Lowering:
    """Asks workers for a case's kernel and right answer. A crash or hang of TVM comes back as data."""

    def __init__(self, workers: Workers, settings: Settings) -> None:
        self._workers, self._settings, self._timeout = workers, settings, settings.timeout
        self.right_answer = functools.lru_cache(maxsize=16)(self._run_unscheduled)

    def lower(
        self, case: Case, arch: str, fresh: bool, cell: Cell = FORK, skip_passes: Sequence[str] | None = None
    ) -> Lowered:
        if case.workload is None:
            return Lowered(case.kernel)
        request = _request(case, arch, skip_passes)
        try:
            reply = self._workers.builder(cell).ask(request, self._settings.deadline(fresh), fresh=fresh)
            stopped = _observed(reply.stopped) if reply.stopped else None
        except WorkerLost as lost:
            reply, stopped = msgspec.convert(lost.note or {}, LowerReply), observe_loss(lost)
        try:
            lowered = Lowered(
                msgspec.convert(reply.kernel, Kernel | None),
                stopped,
                msgspec.convert(reply.steps, tuple[Step, ...] | None),
                tuple(reply.unsound),
                tuple(reply.passes),
                reply.running_pass,
                reply.shared_read,
            )
        except msgspec.ValidationError as error:
            reason = f"TVM's output is beyond what a case can hold: {error}"
            return Lowered(stopped=Observation("not_checked", "lower", evidence=Evidence(reason)))
        if case.target.unaligned_shared and lowered.kernel is not None:
            return replace(lowered, kernel=lowered.kernel.without_shared_alignment())
        return lowered

    def stages(self, case: Case, arch: str, at: int | None = None, graft: str | None = None) -> Stages | None:
        """As ListStages has it. None if TVM died or hung."""
        assert case.workload is not None
        try:
            return self._workers.lowering.ask(ListStages(*_compilation(case, arch), at, graft), self._timeout)
        except WorkerLost:
            return None

    def with_reference(self, kernel: Kernel, workload: Workload | None) -> Referenced:
        if workload is None:
            return Referenced(kernel, "stored" if kernel.has_reference else "none")
        if not isinstance(workload, TVMScript):
            try:
                sets = self._workers.building.ask(NumpyReference(kernel, workload), 10 * self._timeout)
            except WorkerLost as lost:
                raise HarnessError(f"the NumPy reference failed: {lost.cause}") from None
            return Referenced(sets[0].applied_to(kernel), "numpy", sets)
        answer = self.right_answer(workload, kernel.seed)
        sets = msgspec.convert(answer.sets, tuple[InputSet, ...])
        kernel = sets[0].applied_to(kernel) if sets else kernel
        return Referenced(kernel, "none" if answer.why_none else "unscheduled", sets, answer)

    def _run_unscheduled(self, workload: TVMScript, seed: int) -> RightAnswer:
        """In a fresh worker, since each function is a library that it would never unload."""
        request = RunUnscheduled(workload.plain(), seed, compiler_command())
        try:
            return self._workers.lowering.ask(request, self._settings.hang_seconds, fresh=True)
        except WorkerLost as lost:
            return RightAnswer([], why_none=f"the function's run on the host ended with {lost.cause}")


def _request(case: Case, arch: str, skip_passes: Sequence[str] | None) -> Lower:
    rewrites = (list(case.before), list(case.after)) if isinstance(case, Rewritten) else ([], [])
    return Lower(*_compilation(case, arch), None if skip_passes is None else list(skip_passes), *rewrites)


def _compilation(case: Case, arch: str) -> tuple[Plain, list[Plain], Plain, Plain]:
    assert case.workload is not None
    steps, target = msgspec.to_builtins(case.steps), case.target
    return case.workload.plain(), steps, target.tvm_attributes(arch), target.pass_context()


def _observed(stop: Stop) -> Observation:
    return Observation(
        stop.outcome, stop.stage, stop.rule, Evidence(stop.message, notes=stop.notes), stop.step
    )


def author_of(case: Case) -> Blame:
    """Whose fault a flaw in the workload itself is."""
    return "schedule" if isinstance(case.workload, TVMScript) and not case.workload.by_tvm else "compiler"
