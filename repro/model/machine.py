"""What a run ran on."""

from repro.model.kernel import Data


class Gpu(Data, frozen=True, tag=True):
    """A GPU that kernels can be built for and run on."""

    name: str
    arch: str
    driver_cuda: tuple[int, int]  # the newest CUDA that the driver supports
    count: int
    selector: str  # this device, as CUDA_VISIBLE_DEVICES names it


class Unavailable(Data, frozen=True, tag=True):
    """Why a device cannot run kernels. It has a `remedy` where the hardware is there but cannot be used."""

    reason: str
    remedy: str | None = None

    def __str__(self) -> str:
        return f"{self.reason}: {self.remedy}" if self.remedy else self.reason
