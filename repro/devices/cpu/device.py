"""The harness's side of the CPU executor."""

from repro.devices.cpu.compiler import missing_compiler, runtime_library
from repro.devices.cpu.messages import PrepareForCpu, RunOnCpu
from repro.devices.cuda.nvrtc_device import NvrtcDevice
from repro.devices.lost_workers import observe
from repro.devices.pools import LIFETIME, SLOW_TOOL, plain_host
from repro.devices.protocol import Job, Traits
from repro.isolate.worker import WorkerLost
from repro.model.cell import Cell
from repro.model.machine import Unavailable
from repro.model.verdict import Observation, not_checked


class CpuDevice(NvrtcDevice):
    """Runs CUDA source on the host. It cannot show a fault that needs a driver or NVIDIA's compiler.

    A fresh job is always compiled, so no stored or reported verdict rests on the interpreter alone.
    """

    name = "cpu"
    traits = Traits("CPU executor", sees_the_source=True)

    def unavailable(self) -> Unavailable | None:
        advice = missing_compiler()
        return Unavailable(advice) if advice else None

    def start_ahead(self) -> None:
        runtime_library()

    def prepare(self, job: Job) -> Observation:
        if (loaded := self.load_without_a_driver(job)).outcome != "pass":
            return loaded
        request = PrepareForCpu(job.folder, job.arch, job.by_tvm, quick=not job.fresh)
        try:
            return self.building.ask(request, SLOW_TOOL * self.settings.timeout)
        except WorkerLost as lost:
            return not_checked(f"the CPU executor could not build the kernel: {lost.cause}")

    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        host = plain_host(self.fleet)
        pool = self.fleet.pool((self.name, cell), host, cell.start, self.settings.jobs, LIFETIME)
        request = RunOnCpu(job.folder, self.settings.hang_seconds)
        return observe(pool, request, launch_seconds or self.settings.timeout, job.fresh)
