"""OpenCL as two Devices: the platform that is installed, and Oclgrind, which checks every access."""

import importlib.util
from typing import ClassVar

from repro.devices.lost_workers import observe
from repro.devices.opencl import oclgrind
from repro.devices.opencl.messages import BuildOpenCl, FindPlatform, OpenClPlatform, RunOpenCl
from repro.devices.pools import LIFETIME
from repro.devices.protocol import Device, Job, Traits
from repro.isolate.pool import Pool
from repro.model.architectures import STATIC_SHARED_BYTES
from repro.model.cell import Cell
from repro.model.machine import Unavailable
from repro.model.verdict import ExecutorName, Observation, is_lost_run, not_checked

_NO_PYOPENCL = Unavailable("pyopencl is not installed", "pip install 'kernel-repro[opencl]'")
_NO_OCLGRIND = Unavailable("Oclgrind is not installed", "install the package oclgrind, and put it on PATH")


class OpenClDevice(Device):
    """Any platform but Oclgrind. It may run on the host, so a worker is retired after any fault."""

    name: ClassVar[ExecutorName] = "opencl"
    traits = Traits(
        "OpenCL device", is_hardware=True, varies_by_maker=True, target="opencl", compiler="the OpenCL driver"
    )

    def unavailable(self) -> Unavailable | None:
        found = self._find()
        return found if isinstance(found, Unavailable) else None

    def facts(self) -> dict[str, str]:
        if isinstance(found := self._find(), Unavailable):
            return {}
        return {"platform": found.name, "device": found.device, "driver": found.driver}

    def compile(self, job: Job) -> Observation:
        if why := self.unavailable():
            return not_checked(f"the OpenCL kernel was not built: {why}")
        if self.name not in job.built:
            request = BuildOpenCl(self.traits.sees_the_source, job.folder, job.kernel, job.by_tvm)
            deadline = self.settings.deadline(job.fresh)
            job.built[self.name] = observe(self._workers(), request, deadline, job.fresh)
        return job.built[self.name]

    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        return self._run_in(self._workers(), job, launch_seconds, job.fresh)

    def offers(self, cell: Cell) -> bool:
        return cell.parent == "clean"

    def missing_inspections(self) -> str | None:
        return None if oclgrind.find_library() else _NO_OCLGRIND.reason

    def _run_in(self, workers: Pool, job: Job, launch_seconds: float | None, fresh: bool) -> Observation:
        request = RunOpenCl(self.traits.sees_the_source, job.folder, job.by_tvm, launch_seconds)
        deadline = max(self.settings.timeout, launch_seconds or 0)
        # This also retires a worker in which Oclgrind hit its report limit, since that run never passes.
        return observe(workers, request, deadline, fresh, lambda seen: seen.outcome != "pass")

    def _find(self) -> OpenClPlatform | Unavailable:
        return self.fleet.once((self.name, "platform"), self._search)

    def _search(self) -> OpenClPlatform | Unavailable:
        if importlib.util.find_spec("pyopencl") is None:
            return _NO_PYOPENCL
        return self.fleet.fact(self._workers(), FindPlatform(self.traits.sees_the_source))

    def _environment(self) -> dict[str, str]:
        # No earlier run's binary may answer for this source, and a campaign must not fill the user's caches.
        cache = str(self.fleet.folder / "opencl")
        return {
            "PYOPENCL_NO_CACHE": "1",
            "POCL_KERNEL_CACHE": "0",
            "POCL_CACHE_DIR": cache,
            "CUDA_CACHE_DISABLE": "1",
        }

    def _workers(self, variant: str = "", **variables: str) -> Pool:
        environment = self.fleet.once((self.name, "environment"), self._environment) | variables
        host = self.fleet.host(self.name + variant, ["repro.devices.opencl.running"], environment)
        return self.fleet.pool(self.name + variant, host, "fork", self.settings.jobs, LIFETIME)


class OclgrindDevice(OpenClDevice):
    """The Oclgrind interpreter. It is slow, so a kernel that it does not finish is `not_checked`."""

    name = "oclgrind"
    traits = Traits(
        "Oclgrind simulator",
        sees_the_source=True,
        flags_harmless_races=True,
        target="opencl",
        compiler="Oclgrind",
    )

    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        seen = super().run(job, cell, launch_seconds)
        if seen.rule == oclgrind.REPORT_LIMIT_HIT:
            workers = self._workers("-more-reports", OCLGRIND_MAX_ERRORS=str(oclgrind.REPORTS_AT_MOST))
            seen = self._run_in(workers, job, launch_seconds, fresh=True)
        if is_lost_run(seen):
            why = seen.evidence.message.splitlines()[0]
            return not_checked(f"Oclgrind did not finish the kernel ({why})")
        return seen

    def _search(self) -> OpenClPlatform | Unavailable:
        return super()._search() if oclgrind.find_library() else _NO_OCLGRIND

    def _environment(self) -> dict[str, str]:
        """Also register Oclgrind with the ICD loader, for its workers alone: its packages do not."""
        vendors = self.fleet.folder / "oclgrind"
        vendors.mkdir(exist_ok=True)
        (vendors / "oclgrind.icd").write_text(f"{oclgrind.find_library()}\n")
        own = {"OCL_ICD_VENDORS": f"{vendors}/", "OCLGRIND_LOCAL_MEM_SIZE": str(STATIC_SHARED_BYTES)}
        own["OCLGRIND_MAX_ERRORS"] = str(oclgrind.REPORTS_AT_FIRST)
        return super()._environment() | oclgrind.OPTIONS | own
