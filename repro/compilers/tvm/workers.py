"""The harness's own processes: those that have TVM, and those that compute references."""

import sys

from repro.compilers.tvm.environment import why_tvm_is_broken
from repro.compilers.tvm.messages.lowering import TvmFolder, TvmVersions
from repro.devices.cuda.messages import NvrtcVersion
from repro.devices.cuda.nvrtc_device import LIFETIME, build_pool
from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.scratch import Scratch
from repro.model.cell import FORK, Cell
from repro.model.errors import MachineError
from repro.model.settings import Settings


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
