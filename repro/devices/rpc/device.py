"""The GPU behind TVM's RPC server as a Device. Kernels are built and compared here, and run there."""

import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from repro.devices.cuda.messages import Compile
from repro.devices.cuda.nvrtc_device import NvrtcDevice
from repro.devices.cuda.toolchain.toolkits import environment_for, toolkit_for, why_cannot_build
from repro.devices.folder import IMAGE
from repro.devices.lost_workers import observe
from repro.devices.pools import build_pool
from repro.devices.protocol import Job, Traits
from repro.devices.rpc import probe
from repro.devices.rpc.link import LinkError
from repro.devices.rpc.running import RemoteRun
from repro.devices.rpc.session import RemoteError, Session
from repro.devices.rpc.sharing import BYTES_A_SECOND, ServerSlot, ServerSlots, patience_for
from repro.devices.rpc.tracker import Address
from repro.isolate.fleet import Fleet
from repro.isolate.worker import START_SECONDS
from repro.model.cell import FORK, Cell
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.machine import Gpu, Unavailable
from repro.model.settings import Settings
from repro.model.verdict import Observation

T = TypeVar("T")


class RpcDevice(NvrtcDevice):
    """A remote device, which replaces this machine's GPU under the same name. A trap costs one session.

    If it is unavailable, `hardware` raises HarnessError, so that no case is checked on another device or
    for another architecture instead.
    """

    name = "gpu"
    traits = Traits("GPU", is_hardware=True, trap_costs_the_process=True)

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        super().__init__(fleet, settings)
        assert settings.rpc is not None
        self.address = Address(settings.rpc.strip(), settings.rpc_key)
        self._patience = patience_for(settings.timeout)
        self._slots: ServerSlots | None = None
        self._arch: str | None = None

    def unavailable(self) -> Unavailable | None:
        found = self.remote_gpu()
        return found if isinstance(found, Unavailable) else self._once("loads", self._why_nothing_loads)

    def hardware(self) -> Gpu:
        if why := self.unavailable():
            raise HarnessError(str(why))
        gpu = self.remote_gpu()
        assert isinstance(gpu, Gpu)
        return gpu

    def remote_gpu(self) -> Gpu | Unavailable:
        """Return the server's GPU, even if this machine cannot build for it. Its `count` is of servers."""
        return self._once("gpu", self._find)

    def facts(self) -> dict[str, str]:
        return super().facts() | {"rpc": str(self.address)}

    def offers(self, cell: Cell) -> bool:
        """Whether the cell is FORK: the server forks for each session, from a parent with no context."""
        return cell == FORK

    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        image, seconds = Path(job.folder, IMAGE).read_bytes(), launch_seconds or self.settings.timeout
        run = RemoteRun(job.kernel, image, self.hardware().arch, job.by_tvm, seconds)
        seconds += run.copied_bytes / BYTES_A_SECOND
        with self._session(seconds, job.fresh, lambda: run.session_is_reusable) as session:
            seen = run.observe(session)
        return self.explain_load_failure(job, seen, self.hardware())

    def missing_inspections(self) -> str | None:
        return "compute-sanitizer cannot inspect a kernel over RPC"

    def close(self) -> None:
        if self._slots is not None:
            self._slots.close()

    def _once(self, key: str, ask: Callable[[], T]) -> T | Unavailable:
        def attempt() -> T | Unavailable:
            try:
                return ask()
            except LinkError as error:
                return Unavailable(error.reason, error.remedy)
            except RemoteError as error:
                return Unavailable(str(error), "see the server's log, and restart it")

        return self.fleet.once((self.address, key), attempt)

    def _session(
        self, seconds: float, fresh: bool = False, is_reusable: Callable[[], bool] = lambda: True
    ) -> contextlib.AbstractContextManager[Session]:
        assert self._slots is not None
        return self._slots.session(seconds, fresh, is_reusable)

    def _find(self) -> Gpu:
        count = self.address.count_servers(self._patience)
        # Harnesses that share the servers each prefer another.
        numbers = [(self.settings.device + step) % count for step in range(count)]
        slots = [ServerSlot(self.address, number, self.fleet.closed) for number in numbers]
        self._slots = ServerSlots(slots, self._patience, self._require_the_same_gpu)
        with self._session(self.settings.timeout) as session:
            return probe.find_gpu(session, count)

    def _require_the_same_gpu(self, session: Session) -> None:
        arch = probe.start_cuda(session)
        self._arch = self._arch or arch
        if arch != self._arch:
            raise LinkError(
                f"{session.link.peer} has an {arch} GPU, but {self.address} first gave an {self._arch}",
                "give each kind of remote device a key of its own",
            )

    def _why_nothing_loads(self) -> Unavailable | None:
        """Return why an empty kernel built here does not load there, so that no case is blamed for it."""
        gpu = self.remote_gpu()
        assert isinstance(gpu, Gpu)
        if why := why_cannot_build(gpu.arch, gpu.driver_cuda):
            return Unavailable(f"{self._nothing_loads(gpu)}: {why.reason}", why.remedy)
        with tempfile.TemporaryDirectory(dir=self.fleet.folder) as folder:
            request = Compile(folder, Kernel(probe.EMPTY_SOURCE, (), ()), gpu.arch, "cubin", quick=True)
            pool = build_pool(self.fleet, self.settings.jobs, environment_for(gpu.driver_cuda))
            if (built := observe(pool, request, START_SECONDS)).outcome != "pass":
                raise HarnessError(f"NVRTC cannot build an empty kernel: {built.evidence.message}")
            cubin = Path(folder, IMAGE).read_bytes()
        with self._session(self.settings.timeout) as session:
            if (refusal := probe.refusal_of(session, cubin)) is None:
                return None
        ours = self.nvrtc_version(toolkit_for(gpu.arch, gpu.driver_cuda))
        return Unavailable(
            f"{self._nothing_loads(gpu)}: an empty cubin from NVRTC {ours[0]}.{ours[1]} gets {refusal}",
            "update the remote device's driver, or install NVRTC {}.{} here".format(*gpu.driver_cuda),
        )

    def _nothing_loads(self, gpu: Gpu) -> str:
        return f"nothing that is built here loads on the {gpu.name} ({gpu.arch}) behind {self.address}"
