"""What the devices that take CUDA source share: NVRTC, and the workers that run it."""

from pathlib import Path

from repro.devices.losses import observe
from repro.devices.protocol import Device, Job
from repro.execute.folder import IMAGE
from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.model.messages.execution import Compile, LinkPtx, NvrtcVersion
from repro.model.verdict import Observation, not_checked
from repro.toolchain.entries import require_launchable
from repro.toolchain.options import variables_in_force

LIFETIME = 400  # calls; TVM and NVRTC grow slowly, and a fork is cheap
SLOW_TOOL = 5  # times the deadline, for a host compiler or compute-sanitizer
# By default glibc hands NVRTC's heap back after each kernel, and the next pays 1,700 page faults for it.
_KEEP_THE_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}


def plain_host(fleet: Fleet) -> Host:
    """The parent of the workers that need neither TVM nor a driver."""
    return fleet.host("plain", ["repro.execute.building", "repro.execute.cpu.handlers"], _KEEP_THE_HEAP)


def build_pool(fleet: Fleet, jobs: int) -> Pool:
    """For references, NVRTC and the host's compiler."""
    return fleet.pool("building", plain_host(fleet), "fork", jobs, LIFETIME)


class NvrtcDevice(Device):
    """A Device whose kernels NVRTC compiles first, so that all of them agree on what is valid CUDA."""

    @property
    def building(self) -> Pool:
        return build_pool(self.fleet, self.settings.jobs)

    def facts(self) -> dict[str, str]:
        return {
            "nvrtc": "{}.{}".format(*self.fleet.fact(self.building, NvrtcVersion()))
        } | variables_in_force()

    def compile(self, job: Job) -> Observation:
        if job.compiled is None:
            request = Compile(job.folder, job.kernel, job.arch, job.target.image, quick=not job.fresh)
            compiled = observe(self.building, request, self.settings.timeout, job.fresh)
            if compiled.outcome == "pass" and not job.by_tvm:  # TVM's launches are not the user's input
                require_launchable(job.kernel.launches, Path(job.folder, IMAGE).read_bytes())
            job.compiled = compiled
        return job.compiled

    def link_ptx(self, job: Job, device_arch: str) -> Observation:
        return observe(self.building, LinkPtx(job.folder, device_arch), self.settings.timeout)

    def load_without_a_driver(self, job: Job) -> Observation:
        """With none to ask, a named architecture is taken to be the device's."""
        device_arch = job.native_arch if job.target.arch == "newer" else job.arch
        if job.target.image == "ptx":
            return self.link_ptx(job, device_arch)
        if device_arch != job.arch:
            return not_checked("only a driver can say whether it loads a cubin for another architecture")
        return Observation("pass")
