"""What a run ran on."""

from repro.model.kernel import Data


class Gpu(Data, frozen=True):
    name: str
    arch: str
    driver_cuda: tuple[int, int]  # the newest CUDA that the driver supports
    count: int
    selector: str  # this device, as CUDA_VISIBLE_DEVICES names it


class NoGpu(Data, frozen=True):
    missing: str
