"""TVM as a Compiler: the harness's side of the workers that import it."""

import functools
import sys
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from repro.compilers.numpy_reference import NumpyReference
from repro.compilers.protocol import CheckSource, Compiler, Lowered, Referenced
from repro.compilers.shipped_reference import ShippedReference
from repro.compilers.tvm import tracing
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
from repro.compilers.tvm.messages.narrowing import InferTypes, Parts, SplitGraph
from repro.compilers.tvm.messages.reference import RunUnscheduled
from repro.devices.cpu.compiler import compiler_command
from repro.devices.lost_workers import observe_loss
from repro.devices.pools import LIFETIME, build_pool
from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.case import Case, Rewritten
from repro.model.cause import Traced
from repro.model.cell import FORK, Cell
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError, MachineError
from repro.model.kernel import InputSet, Kernel
from repro.model.record import release_of
from repro.model.reference import HostReference
from repro.model.settings import Settings
from repro.model.step import Step
from repro.model.verdict import Evidence, Observation
from repro.model.workloads import Graph, Operator, Shipped, Tensor, TVMScript, Workload

_PRELOAD = (
    "repro.compilers.tvm.lowering.service",
    "repro.compilers.tvm.cause.service",
    "repro.compilers.tvm.lowering.graph_parts",
    "repro.compilers.tvm.lowering.preloading",
)


class Tvm(Compiler):
    """The TVM of `settings.tvm_python`, or of this interpreter.

    No work reaches a TVM that cannot build a known-good convolution: MachineError says so instead.
    """

    uses_tvm_runtime = True

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        super().__init__(fleet, settings)
        self.host_reference = functools.lru_cache(maxsize=16)(self._run_unscheduled)

    @staticmethod
    def accepts(case: Case) -> bool:
        return isinstance(case.workload, Operator | TVMScript)

    def lower(
        self, case: Case, arch: str, fresh: bool, cell: Cell = FORK, skip_passes: Sequence[str] | None = None
    ) -> Lowered:
        rewrites = (list(case.before), list(case.after)) if isinstance(case, Rewritten) else ([], [])
        skipped = None if skip_passes is None else list(skip_passes)
        request = Lower(*_compilation(case, arch), skipped, *rewrites)
        try:
            reply = self.workers(cell).ask(request, self.settings.deadline(fresh), fresh=fresh)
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

    def with_reference(self, kernel: Kernel, workload: Workload | None) -> Referenced:
        assert workload is not None
        if isinstance(workload, TVMScript):
            on_host = self.host_reference(workload, kernel.seed)
            sets = msgspec.convert(on_host.sets, tuple[InputSet, ...])
            kernel = sets[0].applied_to(kernel) if sets else kernel
            return Referenced(kernel, "none" if on_host.why_none else "unscheduled", sets, on_host)
        try:
            pool = build_pool(self.fleet, self.settings.jobs)
            request = ShippedReference(kernel, workload) if isinstance(workload, Shipped) else None
            sets = pool.ask(request or NumpyReference(kernel, workload), 10 * self.settings.timeout)
        except WorkerLost as lost:
            raise HarnessError(f"the NumPy reference failed: {lost.cause}") from None
        except InputError as unmodelled:
            if not isinstance(workload, Graph):
                raise
            return Referenced(kernel, "none", why_not_run=str(unmodelled))
        if not sets:
            return Referenced(kernel, "none", why_not_run="the graph is undefined on every input tried")
        return Referenced(sets[0].applied_to(kernel), "numpy", sets)

    def trace(self, failing: Checked, check_source: CheckSource, show: bool = False) -> Traced:
        return tracing.trace(self.workers(), self.settings, failing, check_source, show)

    def has_correct_ir(self, failing: Checked) -> bool:
        return tracing.has_correct_ir(self.workers(), self.settings, failing)

    def versions(self) -> dict[str, str]:
        return self.fleet.fact(self._pool(FORK), TvmVersions())

    def start_ahead(self) -> None:
        self._host("clean").launch()

    def probe(self) -> None:
        self.workers().ask(TvmVersions(), self.settings.timeout, fresh=True)

    @property
    def release(self) -> str:
        """The version without its patch level, such as 0.27, by which case files key their expectations."""
        return release_of(self.versions()["tvm"])

    @property
    def folder(self) -> str:
        """The folder from which the workers import TVM."""
        return self.fleet.fact(self._pool(FORK), TvmFolder())

    def workers(self, cell: Cell = FORK) -> Pool:
        """Return the pool that answers the requests in `messages`, once TVM has been seen to work."""
        self.require_working()
        return self._pool(cell)

    def require_working(self) -> None:
        """Raise MachineError, with the remedy, if TVM cannot build a known-good convolution."""
        python = self.settings.tvm_python or sys.executable
        if why := self.fleet.once("broken TVM", lambda: why_tvm_is_broken(self._pool(FORK), python)):
            raise MachineError(why)

    def stages(self, case: Case, arch: str, at: int | None = None, graft: str | None = None) -> Stages | None:
        """List the program after each step, as ListStages describes. None if TVM died or hung.

        A graph has none either: it is several functions, each with steps of its own.
        """
        if isinstance(case.workload, Graph):
            return None
        try:
            return self.workers().ask(ListStages(*_compilation(case, arch), at, graft), self.settings.timeout)
        except WorkerLost:
            return None

    def split(self, case: Case, arch: str) -> Parts:
        """Take a graph apart into its TIR functions. There are none if TVM died or hung."""
        workload, _, target, context = _compilation(case, arch)
        try:
            return self.workers().ask(SplitGraph(workload, target, context), self.settings.timeout)
        except WorkerLost as lost:
            return Parts() if lost.timed_out else msgspec.convert(lost.note or {}, Parts)

    def types_of(self, graph: Graph) -> tuple[Tensor | None, ...]:
        """Return each value's type as InferTypes gives it. There are none if Relax refuses the graph."""
        try:
            found = self.workers().ask(InferTypes(graph.plain()), self.settings.timeout)
            return msgspec.convert(found, tuple[Tensor | None, ...])
        except (WorkerLost, InputError, msgspec.ValidationError):
            return ()

    def _run_unscheduled(self, workload: TVMScript, seed: int) -> HostReference:
        request = RunUnscheduled(workload.plain(), seed, compiler_command())
        try:
            # Each function becomes a library that its worker would never unload.
            return self.workers().ask(request, self.settings.hang_seconds, fresh=True)
        except WorkerLost as lost:
            return HostReference([], why_none=f"the function's run on the host ended with {lost.cause}")

    def _pool(self, cell: Cell) -> Pool:
        host = self._host(cell.parent)
        return self.fleet.pool(("builder", cell), host, cell.start, self.settings.jobs, LIFETIME)

    def _host(self, parent: str) -> Host:
        setup = "repro.compilers.tvm.lowering.service:touch_cuda" if parent == "cuda" else None
        # Without this, TVM compiles the CUDA itself wherever it finds a driver.
        environment = {"TVM_COMPILE_FORCE_FALLBACK": "1", **dict(self.settings.tvm_environment)}
        return self.fleet.host(("tvm", parent), _PRELOAD, environment, setup, self.settings.tvm_python)


def _compilation(case: Case, arch: str) -> tuple[Plain, list[Plain], Plain, Plain]:
    assert case.workload is not None
    steps, target = msgspec.to_builtins(case.steps), case.target
    return case.workload.plain(), steps, target.tvm_attributes(arch), target.pass_context()


def _observed(stop: Stop) -> Observation:
    evidence = Evidence(stop.message, notes=stop.notes)
    return Observation(stop.outcome, stop.stage, stop.rule, evidence, stop.step)
