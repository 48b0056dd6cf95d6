"""The harness's processes: which hosts there are, and the pools of workers that they start."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from repro.check.machine import Gpu, NoGpu
from repro.check.scratch import Scratch
from repro.check.settings import Settings
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import START_SECONDS, WorkerLost
from repro.model.cell import FORK, SWEEP_CELLS, Cell
from repro.model.errors import HarnessError
from repro.model.messages.execution import StartCuda
from repro.model.messages.lowering import TvmVersions
from repro.model.verdict import ExecutorName

T = TypeVar("T")
_LIFETIME = 400  # calls; TVM and NVRTC grow slowly, and a fork is cheap
_GPU_LIFETIME = 20_000  # a new CUDA context is not
# A run takes milliseconds, so most of these stand by for the next trap. The first cell also compiles PTX.
_GPU_WORKERS = {"fork": 6, "spawn": 4, "forkserver": 1}
# By default glibc hands NVRTC's heap back after each kernel, and the next pays 1,700 page faults for it.
_KEEP_THE_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}


class Workers:
    """Nothing starts until it is needed. Thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.scratch = Scratch()
        self._lock = threading.Lock()
        self._made: dict[Any, Any] = {}
        self._making: dict[Any, threading.Lock] = {}
        self._closing: list[Host | Pool] = []
        self._closed = False

    @property
    def lowering(self) -> Pool:
        return self.builder(FORK)

    @property
    def building(self) -> Pool:
        """References, NVRTC and the cpu executor's compiler."""
        return self._pool("building", self._plain_host(), "fork", self._settings.jobs)

    @property
    def gpu(self) -> Gpu | NoGpu:
        def probe() -> Gpu | NoGpu:
            found = self._ask(self.building, "repro.execute.probe:find_gpu", ordinal=self._settings.device)
            return NoGpu(**found) if "missing" in found else msgspec.convert(found, Gpu)

        return self._once("gpu", probe)

    @property
    def tvm_versions(self) -> dict[str, str]:
        return self._once("tvm", lambda: self.lowering.ask(TvmVersions(), START_SECONDS, fresh=True))

    @property
    def nvrtc_version(self) -> tuple[int, int]:
        major, minor = self._once(
            "nvrtc", lambda: self._ask(self.building, "repro.execute.service:nvrtc_version")
        )
        return major, minor

    def builder(self, cell: Cell) -> Pool:
        """Workers that have TVM."""
        return self._pool(("builder", cell), self._tvm_host(cell.parent), cell.start, self._settings.jobs)

    def runner(self, executor: ExecutorName, cell: Cell, warm: bool) -> Pool:
        jobs = self._settings.jobs
        if executor == "cpu":
            return self._pool(("cpu", cell), self._plain_host(), cell.start, jobs)
        warm_up = StartCuda() if warm and cell in SWEEP_CELLS else None
        size = min(_GPU_WORKERS[cell.start], 1 + jobs // 2)
        return self._pool(
            ("gpu", cell, warm), self._gpu_host(cell.parent), cell.start, size, _GPU_LIFETIME, warm_up
        )

    def start_tvm(self) -> None:
        """Let TVM's slow import overlap with whatever comes next."""
        self._tvm_host("clean").launch()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            closing, self._closing = self._closing, []
        for part in sorted(closing, key=lambda part: isinstance(part, Pool)):
            part.close()
        self.scratch.close()

    def _tvm_host(self, parent: str) -> Host:
        setup = "repro.lower.service:touch_cuda" if parent == "cuda" else None
        # Without this, TVM compiles the CUDA itself wherever it finds a driver.
        environment = {"TVM_COMPILE_FORCE_FALLBACK": "1"}
        return self._host(
            ("tvm", parent), "repro.lower.service", setup, self._settings.tvm_python, environment
        )

    def _plain_host(self) -> Host:
        return self._host("plain", "repro.execute.service", None, None, _KEEP_THE_HEAP)

    def _gpu_host(self, parent: str) -> Host:
        gpu = self.gpu
        assert isinstance(gpu, Gpu)
        setup = "repro.execute.gpu:initialise" if parent == "cuda" else None
        # The driver compiles a case's PTX once for all cells, and never answers from an earlier run's cache.
        cache = {"CUDA_CACHE_PATH": str(self.scratch.path / "jit"), "CUDA_CACHE_MAXSIZE": str(32 << 20)}
        environment = {"CUDA_VISIBLE_DEVICES": gpu.selector, **cache}
        return self._host(
            ("gpu", parent), "cupy repro.execute.gpu repro.execute.service", setup, None, environment
        )

    def _host(
        self, key: Any, preload: str, setup: str | None, python: str | None, environment: dict[str, str]
    ) -> Host:
        environment = {**environment, "TMPDIR": str(self.scratch.path)}
        return self._once(("host", key), functools.partial(Host, preload.split(), setup, python, environment))

    def _pool(
        self,
        key: Any,
        host: Host,
        start: str,
        size: int,
        lifetime: int = _LIFETIME,
        warm_up: StartCuda | None = None,
    ) -> Pool:
        return self._once(("pool", key), functools.partial(Pool, host, start, size, lifetime, warm_up))

    def _once(self, key: Any, make: Callable[[], T]) -> T:
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            if key not in self._made:
                made = make()
                with self._lock:
                    if self._closed:
                        raise HarnessError("the harness is shutting down")
                    if isinstance(made, Host | Pool):
                        self._closing.append(made)
                    self._made[key] = made
            result: T = self._made[key]
            return result

    @staticmethod
    def _ask(pool: Pool, function: str, **arguments: Any) -> Any:
        try:
            return pool.call(function, START_SECONDS, fresh=True, **arguments)
        except WorkerLost as lost:
            raise HarnessError(f"{function} ended with {lost.cause}: {lost.log}") from None
