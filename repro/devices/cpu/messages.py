"""What a sweep asks of the CPU executor, in place of a build by the host's compiler."""

from dataclasses import dataclass

from repro.devices.cuda.messages import PrepareForCpu


@dataclass(frozen=True)
class PrepareQuicklyForCpu(PrepareForCpu):
    """The host's compiler builds only a kernel that the interpreter cannot run."""

    handler = "repro.devices.cpu.handlers:prepare_quickly"
