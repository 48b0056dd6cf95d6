"""The harness's side of an NVIDIA GPU: it owns the workers that hold CUDA contexts."""

import contextlib
import os
import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

from repro.devices.cuda.messages import (
    FindGpu,
    GpuLaunch,
    GpuMemory,
    RunOnGpu,
    Sanitize,
    Sanitized,
    Sanitizer,
    StartCuda,
    StartSanitizer,
    TimeOnGpu,
    Tool,
)
from repro.devices.cuda.nvrtc_device import NvrtcDevice
from repro.devices.cuda.sanitizer.tool import find_sanitizer
from repro.devices.lost_workers import observe
from repro.devices.pools import SLOW_TOOL, build_pool
from repro.devices.protocol import Job, Traits
from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.architectures import as_tvm_names
from repro.model.cell import FORK_AFTER_CUDA, SWEEP_CELLS, Cell
from repro.model.errors import HarnessError
from repro.model.machine import Gpu, Unavailable
from repro.model.settings import Settings, usable_cores
from repro.model.verdict import Observation, not_checked

_RUNNER_LIFETIME = 20_000  # calls; a new context is expensive
_SANITIZER_LIFETIME = 2_000
_QUICK_SANITIZER_SECONDS = 10  # a kernel that hangs only there holds up all that wait for the tool
_BACKOFF_SECONDS = 30  # for a sanitizer that did not start: each try costs seconds
_PRELOAD = ("cupy", "repro.devices.cuda.running")

FRESH = "fresh"  # the contexts of processes that run one kernel; the other uses are pools of warm workers
_SHARE_OF_FREE = 0.7  # the rest is for kernels, and for the GPU's other users
_FIXED_BYTES = 256 << 20
_BYTES_A_THREAD = 1536  # each resident thread's stack, and a sanitizer's records


class CudaDevice(NvrtcDevice):
    """A local GPU. It holds only as many contexts as fit in the memory that was free at its start."""

    name = "gpu"
    traits = Traits(
        "GPU",
        is_hardware=True,
        trap_costs_the_process=True,
        inspection_for={"out-of-bounds-read": "memcheck", "shared-race": "racecheck"},
    )

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        super().__init__(fleet, settings)
        self._contexts = Fleet(fleet.folder)  # every process that holds one
        self._has_failed = False
        self._backoff: dict[str, tuple[float, str]] = {}  # by tool: until when, and why

    def unavailable(self) -> Unavailable | None:
        found = self._find()
        return found if isinstance(found, Unavailable) else None

    def hardware(self) -> Gpu | None:
        found = self._find()
        return found if isinstance(found, Gpu) else None

    def prepare(self, job: Job) -> Observation:
        if (unavailable := self.unavailable()) is None:
            return Observation("pass")
        if (loaded := self.load_without_a_driver(job)).outcome != "pass":
            return loaded
        return not_checked(f"the kernel compiles, but was not launched: {unavailable}")

    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        request = RunOnGpu(self._launch_of(job), launch_seconds)
        fresh = job.fresh or job.is_retry or cell not in SWEEP_CELLS
        try:
            warm_up = None if fresh else StartCuda()
            size = self._budget()[cell.start] if warm_up else 1
            pool = self._contexts.pool(
                (cell, fresh), self._host(cell.parent), cell.start, size, _RUNNER_LIFETIME, warm_up
            )
            with self._context_slot(fresh):
                seen = observe(
                    pool, request, max(self.settings.timeout, launch_seconds or 0), fresh, _loses_the_context
                )
            if seen.stage == "init" and cell != FORK_AFTER_CUDA:
                raise HarnessError(f"CUDA does not start in a {cell} worker: {seen.evidence.message}")
        except HarnessError:
            self._has_failed = True
            raise
        return self.explain_load_failure(job, seen, self._gpu())

    def inspect(self, job: Job, seen: Observation, fresh: bool) -> dict[str, Observation]:
        """Run memcheck and racecheck. Racecheck is skipped after a trap, which would end its context."""
        if find_sanitizer() is None:
            return {}
        if _loses_the_context(seen):
            return {"memcheck": self._sanitize(job, "memcheck", fresh, seen).seen}
        if fresh:  # each takes seconds to start
            with ThreadPoolExecutor(1) as beside:
                races = beside.submit(self._racecheck, job, fresh, seen)
                accesses = self._sanitize(job, "memcheck", fresh, seen).seen
                return {"memcheck": accesses, "racecheck": races.result()}
        self.start_ahead()
        found = {"memcheck": self._sanitize(job, "memcheck", fresh, seen).seen}
        if found["memcheck"].outcome != "fault":
            found["racecheck"] = self._racecheck(job, fresh, seen)
        return found

    def time(self, job: Job) -> float | None:
        if self.unavailable():
            return None
        # One worker, so that no two kernels are timed at once.
        pool = self._contexts.pool("clock", self._host("clean"), "fork", 1, _RUNNER_LIFETIME)
        try:
            request = TimeOnGpu(self._launch_of(job))
            return pool.ask(request, self.settings.timeout, retire_if=lambda seconds: seconds is None)
        except WorkerLost:
            return None

    def missing_inspections(self) -> str | None:
        return None if find_sanitizer() else "compute-sanitizer is not installed"

    def start_ahead(self) -> None:
        if self.hardware() and find_sanitizer():
            for tool in get_args(Tool):
                self._warm_pool(self._sanitizer(tool)).start_ahead()

    def recover(self) -> None:
        """After a failure, drop every context and measure the free memory again: the GPU may be full."""
        if self._has_failed:
            self._contexts.close()
            self._contexts, self._has_failed, self._backoff = Fleet(self.fleet.folder), False, {}
            if self.fleet.closed.is_set():
                self._contexts.close()

    def close(self) -> None:
        self._contexts.close()

    def _find(self) -> Gpu | Unavailable:
        return self.fleet.fact(build_pool(self.fleet, self.settings.jobs), FindGpu(self.settings.device))

    def _gpu(self) -> Gpu:
        gpu = self.hardware()
        assert gpu is not None
        return gpu

    def _host(self, parent: str) -> Host:
        # The driver compiles a case's PTX once for all cells, and never answers from an earlier run's cache.
        cache = {"CUDA_CACHE_PATH": str(self.fleet.folder / "jit"), "CUDA_CACHE_MAXSIZE": str(32 << 20)}
        setup = "repro.devices.cuda.launching:initialise" if parent == "cuda" else None
        chosen = {"CUDA_VISIBLE_DEVICES": self._gpu().selector, **self.toolkit_variables()}
        return self._contexts.host(parent, _PRELOAD, chosen | cache, setup)

    def _budget(self) -> dict[str, int]:
        memory = self._contexts.fact(self._one_off_pool(), StartCuda())
        return context_budget(memory, self.settings.jobs, usable_cores())

    def _one_off_pool(self) -> Pool:
        return self._contexts.pool(FRESH, self._host("clean"), "fork", 1, 1)

    def _context_slot(self, fresh: bool) -> contextlib.AbstractContextManager[object]:
        if not fresh:
            return contextlib.nullcontext()
        return self._contexts.once("context slots", lambda: threading.Semaphore(self._budget()[FRESH]))

    def _launch_of(self, job: Job) -> GpuLaunch:
        name = re.sub(r"\W", "-", f"kernel-repro-{os.getuid()}-gpu-{self._gpu().selector}")
        return GpuLaunch(job.folder, job.by_tvm, os.path.join(tempfile.gettempdir(), f"{name}.lock"))

    def _racecheck(self, job: Job, fresh: bool, seen: Observation) -> Observation:
        reply = self._sanitize(job, "racecheck", fresh, seen)
        if reply.needs_all_hazards and (fresh or seen.outcome != "fault"):
            return self._sanitize(job, "racecheck", True, seen, all_hazards=True).seen
        return reply.seen

    def _sanitize(
        self, job: Job, tool: Tool, fresh: bool, seen: Observation, all_hazards: bool = False
    ) -> Sanitized:
        """Run one sanitizer tool. Any failure of the tool itself gives `not_checked`."""
        until, why = self._backoff.get(tool, (0, ""))
        if time.monotonic() < until:
            return Sanitized(not_checked(why))
        request = Sanitize(self._sanitizer(tool, all_hazards), self._launch_of(job))
        timeout = self.settings.timeout
        # To a run that has already failed, the tool adds only the line, which is not worth minutes.
        decides = job.fresh and seen.outcome != "fault"
        deadline = SLOW_TOOL * timeout if decides else min(timeout, _QUICK_SANITIZER_SECONDS)
        try:
            pool = self._one_off_pool() if fresh else self._warm_pool(request.sanitizer)
            with self._context_slot(fresh):
                return pool.ask(request, deadline, fresh=fresh, retire_if=lambda reply: reply.must_retire)
        except WorkerLost as lost:
            return Sanitized(not_checked(f"it did not finish: {lost.cause}"))
        except HarnessError as error:
            self._backoff[tool] = time.monotonic() + _BACKOFF_SECONDS, str(error)
            return Sanitized(not_checked(str(error)))

    def _sanitizer(self, tool: Tool, all_hazards: bool = False) -> Sanitizer:
        return Sanitizer(tool, as_tvm_names(self._gpu().arch), all_hazards)

    def _warm_pool(self, sanitizer: Sanitizer) -> Pool:
        size, warm_up = self._budget()[sanitizer.tool], StartSanitizer(sanitizer)
        return self._contexts.pool(sanitizer, self._host("clean"), "fork", size, _SANITIZER_LIFETIME, warm_up)


def _loses_the_context(seen: Observation) -> bool:
    """Whether the fault is a sticky CUDA error, which no reset of the context clears."""
    return seen.outcome == "fault" and seen.stage in ("init", "launch") and seen.rule is None


def context_budget(memory: GpuMemory, jobs: int, cores: int) -> dict[str, int]:
    """Return how many CUDA contexts each use may hold, at least one. Each takes over 500 MiB of an H100.

    Harnesses that share a machine's cores share its GPU in proportion to their `jobs`.
    """
    # A run takes milliseconds, so most warm workers stand by for the next trap.
    warm, sanitizers = min(4, 2 + jobs // 8), min(3, 1 + jobs // 8)
    budget = {FRESH: 6, "fork": warm, "spawn": warm, "memcheck": sanitizers, "racecheck": sanitizers}
    each = _FIXED_BYTES + _BYTES_A_THREAD * memory.resident_threads
    # The context that measured the free memory has gone, and the `cuda` parent will hold one.
    affordable = (memory.free_bytes + each) * _SHARE_OF_FREE * min(1, jobs / cores) // each - 1
    while sum(budget.values()) > max(affordable, len(budget)):
        budget[max(budget, key=lambda use: budget[use])] -= 1
    return budget
