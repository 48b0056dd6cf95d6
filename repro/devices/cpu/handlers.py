"""What workers are asked of the CPU executor."""

from pathlib import Path

from repro.devices.cpu.build import build_program
from repro.devices.cpu.messages import PrepareForCpu, PrepareQuicklyForCpu, RunOnCpu
from repro.devices.cpu.running import run_program
from repro.devices.folder import read_kernel
from repro.model.verdict import Observation


def prepare(request: PrepareForCpu) -> Observation:
    return build_program(read_kernel(request.folder), Path(request.folder), request.arch, request.by_tvm)


def prepare_quickly(request: PrepareQuicklyForCpu) -> Observation:
    kernel = read_kernel(request.folder)
    return build_program(kernel, Path(request.folder), request.arch, request.by_tvm, quick=True)


def run(request: RunOnCpu) -> Observation:
    return run_program(read_kernel(request.folder), Path(request.folder), request.seconds)
