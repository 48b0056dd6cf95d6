"""The list of devices. Code above this package asks what a Device can do, never its name."""

from repro.devices.cpu.device import CpuDevice
from repro.devices.cuda.device import CudaDevice
from repro.devices.opencl.device import OclgrindDevice, OpenClDevice
from repro.devices.protocol import Device, Traits
from repro.devices.rpc.device import RpcDevice
from repro.model.settings import Settings

# By the name that `--executor` and case files use. `auto` takes the first that is available.
KINDS: dict[str, type[Device]] = {
    kind.name: kind for kind in (CudaDevice, CpuDevice, OpenClDevice, OclgrindDevice)
}


def kinds_for(settings: Settings) -> list[type[Device]]:
    """Return the devices that a harness with these settings may use, the preferred first."""
    return [RpcDevice if settings.rpc and kind is CudaDevice else kind for kind in KINDS.values()]


def traits_of(name: str | None) -> Traits:
    """Return the traits of the named device, whether or not this machine has one."""
    return KINDS[name].traits if name else Traits("no device")
