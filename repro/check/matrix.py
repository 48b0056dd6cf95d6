"""Compiling a kernel once and running it in the cells of the matrix."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from repro.check.losses import observe_loss
from repro.check.machine import Gpu
from repro.check.workers import Workers
from repro.diagnose.table import match
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.case import Target
from repro.model.cell import FORK, FORK_AFTER_CUDA, Cell
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, ExecutorName, Observation
from repro.toolchain.architectures import DEFAULT_ARCH

_SERVICE = "repro.execute.service"
_SLOW_TOOL = 5  # times the deadline, for a host compiler or compute-sanitizer
NEEDS_DRIVER = "a parent that has initialised CUDA needs a GPU and the gpu executor"

Runs = dict[Cell, list[Observation]]


@dataclass(frozen=True)
class Plan:
    executor: ExecutorName
    cells: Sequence[Cell]
    fresh: bool  # new processes and NVRTC's real headers
    runs: int = 1
    sanitize: Callable[[Runs], bool] = lambda runs: False
    spare_gpu: bool = False  # try the cpu executor first, and stop there if the kernel would trap
    run_timeout: float | None = None  # for the cells, in place of the harness's own


@dataclass
class Execution:
    """Either `stopped`, before any cell ran, or `runs`."""

    stopped: Observation | None = None
    runs: Runs = field(default_factory=dict)
    sanitizer: Observation | None = None
    executor: ExecutorName | None = None  # where it is not the plan's


def not_checked(reason: str) -> Observation:
    return Observation("not_checked", evidence=Evidence(reason))


@contextmanager
def timed(seconds: Counter[str], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[stage] += time.perf_counter() - started  # type: ignore[assignment]


def in_each_cell(plan: Plan, run: Callable[[Cell], Observation]) -> Runs:
    def repeat(cell: Cell) -> list[Observation]:
        return [run(cell) for _ in range(plan.runs)]

    if not plan.fresh or len(plan.cells) == 1:
        return {cell: repeat(cell) for cell in plan.cells}
    with ThreadPoolExecutor(len(plan.cells)) as threads:  # new processes mostly wait
        return dict(zip(plan.cells, threads.map(repeat, plan.cells), strict=True))


class Matrix:
    def __init__(self, workers: Workers, timeout: float) -> None:
        self._workers, self._timeout = workers, timeout

    def execute(
        self, kernel: Kernel, target: Target, arch: str, plan: Plan, seconds: Counter[str]
    ) -> Execution:
        with tempfile.TemporaryDirectory(
            dir=self._workers.scratch.path, ignore_cleanup_errors=True
        ) as folder:
            with timed(seconds, "compile"):
                built = self._observe(
                    self._workers.building,
                    "build",
                    plan.fresh,
                    folder=folder,
                    kernel=kernel,
                    target=target,
                    arch=arch,
                    slim=not plan.fresh,
                )
            if built.outcome != "pass":
                return Execution(built)
            if plan.spare_gpu and plan.executor == "gpu":
                with timed(seconds, "screen"):
                    trapped = self._trap_on_cpu(folder, target, arch, plan)
                if trapped is not None:
                    return trapped
            with timed(seconds, "prepare"):
                prepared = self._prepare(folder, target, arch, plan.executor)
            if isinstance(prepared, Observation):
                return Execution(prepared)
            with timed(seconds, "run"):
                execution = Execution(
                    runs=in_each_cell(plan, lambda cell: self._run(folder, prepared, cell, plan))
                )
            if plan.executor == "gpu":
                self._explain_invalid_ptx(folder, execution.runs)
                if plan.sanitize(execution.runs):
                    execution.sanitizer = self._sanitize(folder)
            return execution

    def _trap_on_cpu(self, folder: str, target: Target, arch: str, plan: Plan) -> Execution | None:
        on_cpu = Plan("cpu", plan.cells, plan.fresh)
        prepared = self._prepare(folder, Target(target.arch), arch, "cpu")
        if (
            not isinstance(prepared, str)
            or self._run(folder, prepared, FORK, on_cpu).rule != "misaligned-access"
        ):
            return None
        return Execution(
            runs=in_each_cell(on_cpu, lambda cell: self._run(folder, prepared, cell, on_cpu)), executor="cpu"
        )

    def _device_arch(self) -> str:
        gpu = self._workers.gpu
        return gpu.arch if isinstance(gpu, Gpu) else DEFAULT_ARCH

    def _prepare(self, folder: str, target: Target, arch: str, executor: ExecutorName) -> str | Observation:
        gpu = self._workers.gpu
        if executor == "cpu" or not isinstance(gpu, Gpu):
            # With no driver to ask, a named architecture is taken to be the device's.
            device_arch = self._device_arch() if target.arch == "newer" else arch
            if target.image == "ptx":
                linked = self._observe(
                    self._workers.building, "link_ptx", False, folder=folder, device_arch=device_arch
                )
                if linked.outcome != "pass":
                    return linked
            elif device_arch != arch:
                return not_checked("only a driver can say whether it loads a cubin for another architecture")
        if executor == "gpu" and not isinstance(gpu, Gpu):
            return not_checked(f"the kernel compiles, but was not launched: {gpu.missing}")
        try:
            reply = self._workers.building.call(
                f"{_SERVICE}:prepare", _SLOW_TOOL * self._timeout, folder=folder, executor=executor, arch=arch
            )
        except WorkerLost as lost:
            return not_checked(f"the {executor} executor could not build the kernel: {lost.cause}")
        return reply if isinstance(reply, str) else msgspec.convert(reply, Observation)

    def _run(self, folder: str, prepared: str, cell: Cell, plan: Plan) -> Observation:
        if plan.executor == "cpu" and cell.parent == "cuda":
            return not_checked(NEEDS_DRIVER)
        pool = self._workers.runner(plan.executor, cell, warm=not plan.fresh)
        spoils = _loses_the_context if plan.executor == "gpu" else lambda reply: False
        seen = self._observe(
            pool,
            "run",
            plan.fresh,
            plan.run_timeout,
            spoils=spoils,
            folder=folder,
            executor=plan.executor,
            prepared=prepared,
        )
        if seen.stage == "init" and cell != FORK_AFTER_CUDA:
            raise HarnessError(f"CUDA does not start in a {cell} worker: {seen.evidence.message}")
        return seen

    def _explain_invalid_ptx(self, folder: str, runs: Runs) -> None:
        """The driver decides that the PTX is invalid; nvJitLink only adds why."""
        linked = None
        for observations in runs.values():
            for position, seen in enumerate(observations):
                rule = match(seen.evidence.message) if seen.stage == "load" else None
                if rule is not None and rule.name == "invalid-ptx":
                    linked = linked or self._observe(
                        self._workers.building,
                        "link_ptx",
                        False,
                        folder=folder,
                        device_arch=self._device_arch(),
                    )
                    if linked.rule in ("ptx-for-newer-arch", "ptx-too-much-shared-memory", "invalid-ptx"):
                        notes = (*linked.evidence.notes, linked.evidence.message)
                        observations[position] = replace(
                            seen, rule=linked.rule, evidence=replace(seen.evidence, notes=notes)
                        )

    def _sanitize(self, folder: str) -> Observation:
        pool = self._workers.runner("gpu", FORK, warm=False)
        try:
            reply = pool.call(
                f"{_SERVICE}:sanitize",
                _SLOW_TOOL * self._timeout,
                fresh=True,
                folder=folder,
                arch=self._device_arch(),
            )
        except WorkerLost as lost:
            return not_checked(f"compute-sanitizer did not finish: {lost.cause}")
        return msgspec.convert(reply, Observation)

    def _observe(
        self, pool: Pool, function: str, fresh: bool, timeout: float | None = None, **arguments: Any
    ) -> Observation:
        try:
            reply = pool.call(f"{_SERVICE}:{function}", timeout or self._timeout, fresh=fresh, **arguments)
        except WorkerLost as lost:
            return observe_loss(lost)
        return msgspec.convert(reply, Observation)


def _loses_the_context(reply: dict[str, Any]) -> bool:
    """An error that the driver raised for a running kernel is sticky: no reset clears it."""
    return reply["outcome"] == "fault" and reply.get("stage") in ("init", "launch") and "rule" not in reply
