"""What the devices that take CUDA source share: NVRTC, and the workers that run it."""

from pathlib import Path

from msgspec.structs import replace

from repro.devices.cuda.messages import Compile, LinkPtx, VersionOfNvrtc
from repro.devices.cuda.toolchain.entries import require_launchable
from repro.devices.cuda.toolchain.options import variables_in_force
from repro.devices.cuda.toolchain.toolkits import Toolkit, allowed, environment_for, toolkit_for
from repro.devices.folder import IMAGE
from repro.devices.lost_workers import observe
from repro.devices.pools import build_pool
from repro.devices.protocol import Device, Job
from repro.devices.rules import DEVICE_RULES
from repro.isolate.pool import Pool
from repro.model.machine import Gpu
from repro.model.verdict import Observation, not_checked


class NvrtcDevice(Device):
    """A Device whose kernels NVRTC compiles first, so that all of them agree on what is valid CUDA.

    Where CUDA 12 is installed beside 13, it builds for what 13 cannot: an old GPU, or an old driver.
    """

    @property
    def building(self) -> Pool:
        return build_pool(self.fleet, self.settings.jobs, self.toolkit_variables())

    def toolkit_variables(self) -> dict[str, str]:
        """Return the environment that makes a worker build with a CUDA that this device's driver loads."""
        gpu = self.hardware()
        return environment_for(gpu.driver_cuda) if gpu else {}

    def facts(self) -> dict[str, str]:
        gpu = self.hardware()
        usual = toolkit_for(None, gpu.driver_cuda if gpu else None)
        found = {"nvrtc": self._release_of(usual)}
        for older in allowed():
            if older.oldest_capability < usual.oldest_capability:
                found[f"nvrtc_before_sm_{usual.oldest_capability}"] = self._release_of(older)
        own = {"device": gpu.name, "driver_cuda": "{}.{}".format(*gpu.driver_cuda)} if gpu else {}
        return found | variables_in_force() | own

    def nvrtc_version(self, toolkit: Toolkit) -> tuple[int, int]:
        pool = build_pool(self.fleet, self.settings.jobs)
        return self.fleet.fact(pool, VersionOfNvrtc(toolkit.major))

    def _release_of(self, toolkit: Toolkit) -> str:
        return "{}.{}".format(*self.nvrtc_version(toolkit))

    def compile(self, job: Job) -> Observation:
        if job.compiled is None:
            request = Compile(job.folder, job.kernel, job.arch, job.target.image, quick=not job.fresh)
            compiled = observe(self.building, request, self.settings.deadline(job.fresh), job.fresh)
            if compiled.outcome == "pass" and not job.by_tvm:  # TVM's launches are not the user's input
                require_launchable(job.kernel.launches, Path(job.folder, IMAGE).read_bytes())
            job.compiled = compiled
        return job.compiled

    def link_ptx(self, job: Job, device_arch: str) -> Observation:
        return observe(self.building, LinkPtx(job.folder, device_arch), self.settings.timeout)

    def load_without_a_driver(self, job: Job) -> Observation:
        """Check without a driver that the image would load. A named architecture is taken as the device's."""
        device_arch = job.native_arch if job.target.arch == "newer" else job.arch
        if job.target.image == "ptx":
            return self.link_ptx(job, device_arch)
        if device_arch != job.arch:
            return not_checked("only a driver can say whether it loads a cubin for another architecture")
        return Observation("pass")

    def explain_load_failure(self, job: Job, seen: Observation, gpu: Gpu) -> Observation:
        """Add to a failed load the reason, which the driver does not give. Other results are unchanged."""
        failed_to_load = (seen.outcome, seen.stage) == ("fault", "load")
        if not failed_to_load or (rule := DEVICE_RULES.match(seen.evidence.message)) is None:
            return seen
        built_by = self.nvrtc_version(toolkit_for(job.arch, gpu.driver_cuda))
        notes = [
            f"NVRTC {built_by[0]}.{built_by[1]} built the {job.target.image} for {job.arch}; the {gpu.name} "
            f"is {gpu.arch}, with a driver for CUDA {gpu.driver_cuda[0]}.{gpu.driver_cuda[1]}"
        ]
        if rule.name == "invalid-ptx":
            linked = self.link_ptx(job, gpu.arch)
            if linked.rule and DEVICE_RULES[linked.rule].fault == "invalid_ptx":
                seen = replace(seen, rule=linked.rule)
                notes = [*linked.evidence.notes, linked.evidence.message, *notes]
        return replace(seen, evidence=replace(seen.evidence, notes=tuple(notes)))
