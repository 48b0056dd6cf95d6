"""The Harness, which takes a case through its compiler and a device to a verdict."""

import contextlib
import copy
import dataclasses
import functools
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Self

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.attempt import Attempts
from repro.check.execution import Memo
from repro.check.judge import (
    compared_with_stock,
    with_trace,
)
from repro.check.matrix import RunPlan
from repro.check.narrowing import Narrowing
from repro.check.recovery import Recovery, known_good
from repro.compilers.protocol import Compiler
from repro.compilers.raw import RawKernels
from repro.compilers.tvm.compiler import Tvm
from repro.devices.cuda.messages import VersionOfNvrtc
from repro.devices.cuda.toolchain.toolkits import toolkit_for, why_cannot_build
from repro.devices.pools import build_pool
from repro.devices.protocol import Device
from repro.devices.registry import kinds_for
from repro.isolate.fleet import Fleet
from repro.isolate.pool import Pool
from repro.isolate.scratch import Scratch
from repro.model.architectures import DEFAULT_ARCH, as_tvm_names, newer_than
from repro.model.case import Case, Rewritten
from repro.model.cause import Traced
from repro.model.cell import ALL_CELLS, FORK, SWEEP_CELLS, Cell
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError
from repro.model.machine import Gpu
from repro.model.retargeting import retargeted
from repro.model.settings import Settings, TargetKind
from repro.model.validation import valid_case
from repro.model.verdict import ExecutorName, Verdict
from repro.model.workloads import Graph, SavedFunction


class Harness:
    """Checks cases, and owns the worker processes that do the work. Use it in a `with` block.

    Up to `settings.jobs` threads may call it at once.

    A case that the harness fails on is tried once more. Only then does HarnessError reach the caller.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._use_compilers_of(settings or Settings())
        self.devices = [kind(self.fleet, self.settings) for kind in kinds_for(self.settings)]
        self._recovery = Recovery(self._free_devices, self.fleet.closed)
        self._memo = Memo()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.fleet.closed.set()  # so that what dies from here on is not tried again
        for device in self.devices:
            device.close()
        self._close_workers()

    @contextlib.contextmanager
    def with_other_tvm(self, python: str | None, environment: Mapping[str, str]) -> Iterator[Self]:
        """Yield a harness for another build of TVM, which shares this one's devices and their results."""
        other = copy.copy(self)
        other._use_compilers_of(
            dataclasses.replace(self.settings, tvm_python=python, tvm_environment=tuple(environment.items()))
        )
        try:
            yield other
        finally:
            other._close_workers()

    def _use_compilers_of(self, settings: Settings) -> None:
        self.settings, self.scratch = settings, Scratch()
        self.fleet = Fleet(self.scratch.path)
        self.tvm = Tvm(self.fleet, settings)
        self.compilers = (self.tvm, RawKernels(self.fleet, settings))

    def _close_workers(self) -> None:
        self.fleet.close()
        self.scratch.close()

    def compiler_for(self, case: Case) -> Compiler:
        return next(compiler for compiler in self.compilers if compiler.accepts(case))

    @property
    def building(self) -> Pool:
        """The workers that need neither a compiler under test nor a driver."""
        return build_pool(self.fleet, self.settings.jobs)

    @functools.cached_property
    def device(self) -> Device:
        """The device that runs kernels, unless a call names another or a case has another target."""
        return self._chosen_for(self.target)

    @property
    def target(self) -> TargetKind:
        return self.settings.target or "cuda"

    def retargeted(self, case: Case) -> Case:
        """Return the case for the settings' target and architecture, where they name any."""
        return retargeted(case, self.settings.target, self.settings.arch)

    def device_for(self, case: Case, executor: ExecutorName | None = None) -> Device:
        kind = self.settings.target or case.target.kind
        if executor:
            return cross_check.choose(self.devices_of(kind), executor)
        return self.device if kind == self.target else self._chosen_for(kind)

    def devices_of(self, kind: TargetKind) -> list[Device]:
        return [device for device in self.devices if device.traits.target == kind]

    @functools.cached_property
    def second_device(self) -> Device | None:
        return cross_check.second_to(self.device, self.devices_of(self.target))

    @property
    def gpu(self) -> Gpu | None:
        return next(filter(None, (device.hardware() for device in self.devices)), None)

    @property
    def executor(self) -> ExecutorName:
        return self.device.name

    @property
    def runs_on_hardware(self) -> bool:
        return self.device.traits.is_hardware and not self.device.unavailable()

    def describe(self) -> dict[str, str]:
        asked = {"arch": self.settings.arch} if self.settings.arch else {}
        return {"executor": self.executor} | asked | self.device.facts() | self.tvm.versions()

    def caveats(self) -> list[str]:
        """Return a warning for each device or tool that this machine has but cannot use."""
        devices = self.devices_of(self.target)
        skipped = devices[: devices.index(self.device)] if self.settings.executor == "auto" else []
        found = [str(why) for each in skipped if (why := each.unavailable()) and why.remedy]
        return found + list(filter(None, [self.device.missing_inspections()]))

    def start_ahead(self) -> None:
        """Start TVM's import and the device side by side, before a run of many cases needs them."""

        def start_device() -> None:
            with contextlib.suppress(HarnessError, InputError):
                self.device.start_ahead()

        self.tvm.start_ahead()
        threading.Thread(target=start_device, daemon=True).start()

    def require_executor(self) -> None:
        """Raise HarnessError if no kernel could run, so that long work does not begin in vain."""
        self._require_toolkit()
        if why := self.device.unavailable():
            raise HarnessError(f"the {self.executor} executor cannot run: {why}")

    def arch_for(self, case: Case) -> str | None:
        """Return the architecture to build for. None if the case wants a newer one than NVRTC knows."""
        case = self.retargeted(case)
        if case.target.kind != "cuda":
            return case.target.kind  # the platform's compiler chooses
        written_for = str(case.target.attributes.get("arch", DEFAULT_ARCH))
        stands_in = self.gpu is None and why_cannot_build(written_for) is None
        native = written_for if stands_in else self.native_arch
        if case.target.arch == "newer":
            toolkit = toolkit_for(None, self.gpu.driver_cuda if self.gpu else None)
            nvrtc = self.fleet.fact(self.building, VersionOfNvrtc(toolkit.major))
            return newer_than(native, nvrtc)
        return native if case.target.arch == "native" else case.target.arch

    def check(
        self,
        case: Case,
        *,
        executor: ExecutorName | None = None,
        cells: Sequence[Cell] = SWEEP_CELLS,
        skip_passes: Sequence[str] | None = None,
        spare_gpu: bool = False,
        audit: bool = False,
    ) -> Checked:
        """Check a case in warm workers. A verdict that will be stored or reported needs `confirm`.

        With `spare_gpu`, a kernel that the second device says would trap is not launched. With `audit`, that
        device also runs a kernel that passed. With no `cells`, the kernel is only compiled.
        """
        case = self._start(case)
        device = self.device_for(case, executor)
        if case.cell is not None and cells:
            return self._run(case, RunPlan(device, [Cell.parse(case.cell)], fresh=False), skip_passes)
        cells, second = _cells_for(case, cells), self._second_to(device, case)
        screen = spare_gpu and device.traits.trap_costs_the_process
        return self._run(
            case, RunPlan(device, cells, False, second=second, screen=screen, audit=audit), skip_passes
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
        """Check a case in new processes, `runs` times in each cell.

        Each stage has `settings.hang_seconds`, so that a slow one is not taken for hung; a launch has
        `run_timeout` if that is given.
        With `explain` the inspections get new processes too, the second device a say in the blame, and a
        fault its Cause.
        """
        case = self._start(case)
        if case.cell is not None and Cell.parse(case.cell) not in cells:
            cells = [*cells, Cell.parse(case.cell)]
        inspect: Literal["fresh", "warm"] = "fresh" if explain else "warm"
        device = self.device_for(case, executor)
        cells, second = _cells_for(case, cells), self._second_to(device, case)
        launch_seconds = run_timeout or self.settings.hang_seconds
        plan = RunPlan(device, cells, True, runs, inspect, self.settings.sanitize, launch_seconds, second)
        checked = self._run(case, plan, skip_passes)
        if not explain or skip_passes is not None:
            return checked
        verdict = cross_check.doubting_the_toolchain(
            checked.verdict, lambda: self.on_second_device(checked.case, fresh=False)
        )
        return self.with_cause(dataclasses.replace(checked, verdict=verdict))

    def with_cause(self, checked: Checked) -> Checked:
        """Add to a fault its Cause, or the reason why it has none. Any other outcome is unchanged."""
        verdict = checked.verdict
        if verdict.outcome != "fault" or verdict.cause or verdict.no_cause:
            return checked
        if isinstance(workload := checked.case.workload, SavedFunction) and workload.built:
            stock = self.check(replace(checked.case, workload=replace(workload, built=None)), cells=[FORK])
            return dataclasses.replace(
                checked, verdict=compared_with_stock(verdict, self.with_cause(stock).verdict)
            )
        return dataclasses.replace(checked, verdict=with_trace(verdict, self.trace(checked)))

    def trace(self, failing: Checked, show: bool = False) -> Traced:
        """Ask the case's compiler for the cause of its fault. With `show`, also for the IR around it."""
        if isinstance(failing.case.workload, Graph):
            return Narrowing(self, failing).trace(show)
        ask_second = functools.partial(self.on_second_device, failing.case, fresh=False)
        check_source = functools.partial(cross_check.of_the_source, failing.verdict, ask_second)
        return self.compiler_for(failing.case).trace(failing, check_source, show)

    def narrow(self, failing: Checked) -> Checked | None:
        """Return the check of the one TIR function in which a graph's fault lies, or None if none fails.

        Its case has dlight's steps, to which the `step` of the graph's cause refers. Any other failure is
        returned as it is.
        """
        return Narrowing(self, failing).function if isinstance(failing.case.workload, Graph) else failing

    def on_second_device(self, case: Case, fresh: bool = True) -> Verdict | None:
        """Cross-check the case on the second device. None if this machine has no such device."""
        if (second := self._second_to(self.device_for(case), case)) is None:
            return None
        confirm = functools.partial(self.confirm, explain=False, run_timeout=self.settings.timeout)
        checked = (confirm if fresh else self.check)(case, executor=second.name, cells=[FORK])
        return cross_check.unless_only_slow(checked.verdict)

    @property
    def native_arch(self) -> str:
        """The GPU's architecture, or with none the one that stands in for it."""
        if self.settings.arch and not self.device.traits.is_hardware:
            return self.settings.arch
        gpu = self.gpu
        return as_tvm_names(gpu.arch) if gpu else DEFAULT_ARCH

    def _chosen_for(self, kind: TargetKind) -> Device:
        devices = self.devices_of(kind)
        if self.settings.rpc and kind == "cuda":  # whoever names a remote device wants its answer, or none
            return devices[0]
        return cross_check.choose(devices, self.settings.executor, self.settings.arch)

    def _second_to(self, device: Device, case: Case) -> Device | None:
        if device is self.device:
            return self.second_device
        is_chosen = device is self.device_for(case)
        return cross_check.second_to(device, self.devices_of(device.traits.target)) if is_chosen else None

    def _start(self, case: Case) -> Case:
        """Validate and retarget the case, and start its compiler."""
        self._require_toolkit()
        is_ours = isinstance(case, Rewritten) or isinstance(getattr(case, "workload", None), SavedFunction)
        case = case if is_ours else valid_case(case)
        self.compiler_for(case).start_ahead()
        return self.retargeted(case)

    def _require_toolkit(self) -> None:
        if self.settings.arch and (why := why_cannot_build(self.settings.arch)):
            raise HarnessError(str(why))

    def _free_devices(self) -> None:
        for device in self.devices:
            device.recover()

    def _run(self, case: Case, plan: RunPlan, skip_passes: Sequence[str] | None) -> Checked:
        attempts = Attempts(self, self._memo)
        return self._recovery.run(
            lambda is_retry: attempts.run(case, dataclasses.replace(plan, is_retry=is_retry), skip_passes),
            lambda: self._try_known_good(plan.device, self.compiler_for(case)),
        )

    def _try_known_good(self, device: Device, compiler: Compiler) -> None:
        compiler.probe()
        case = known_good(device.traits.target)
        plan = RunPlan(device, [FORK], True, inspect=None)
        verdict = Attempts(self, self._memo).run(case, plan, None)[0].verdict
        if verdict.outcome != "pass":
            raise HarnessError(verdict.evidence.message)


def _cells_for(case: Case, cells: Sequence[Cell]) -> Sequence[Cell]:
    """Return the cells to run in. They differ only in how CUDA starts, so other targets need one."""
    return cells if case.target.kind == "cuda" or not cells else [FORK]
