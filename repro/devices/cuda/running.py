"""The handlers of a worker that holds a CUDA context: start CUDA, run a kernel, and time one."""

from pathlib import Path

import cupy
import numpy as np
from cupy.cuda import runtime

from repro.devices.cuda.errors import CUDA_ERRORS, as_fault, error_text
from repro.devices.cuda.launching import LoadedKernel, copy_from, copy_to, initialise
from repro.devices.cuda.memory import NoRoom, resident_threads
from repro.devices.cuda.messages import GpuMemory, RunOnGpu, StartCuda, TimeOnGpu
from repro.devices.folder import IMAGE, read_kernel
from repro.devices.guards import GuardedMemory
from repro.devices.poison import FIRST_POISON, POISONS
from repro.isolate.serving import announce
from repro.model.errors import HarnessError
from repro.model.verdict import Observation, Stage, not_checked

_CALLS = 8  # in one graph, which is launched as a whole, so that Python's time is no part of it
_ROUNDS = 25
_ENOUGH_SECONDS = 0.2


def start(request: StartCuda) -> GpuMemory:
    try:
        initialise()
        return GpuMemory(runtime.memGetInfo()[0], resident_threads())
    except CUDA_ERRORS as error:
        raise HarnessError(f"CUDA does not start: {error_text(error)}") from None


def run(request: RunOnGpu) -> Observation:
    """Run the kernel between guard bands, once from each poison, and return the first fault or a pass."""
    kernel, how = read_kernel(request.launch.folder), request.launch
    stage: Stage = "init"
    try:
        announce(stage, starting_up=True)  # CUDA contexts queue behind those of other processes
        initialise()
        announce(stage := "load")
        memory = GuardedMemory(kernel)
        after = np.empty_like(memory.content)
        with LoadedKernel(kernel, Path(how.folder, IMAGE).read_bytes(), how, after.nbytes) as loaded:
            base, stage = loaded.allocate(after.nbytes), "launch"
            for poison in POISONS:
                memory.poison(poison)
                announce(stage, at_most=request.launch_seconds)
                copy_to(base, memory.content)
                if refused := loaded.run(memory.addresses(base)):
                    return refused
                copy_from(base, after)
                announce("compare")
                seen = memory.judge(after, poison, how.by_tvm)
                if seen.outcome != "pass":
                    break
        return seen
    except NoRoom as shortfall:
        return not_checked(str(shortfall), "load")
    except CUDA_ERRORS as error:
        return as_fault(error.status, error_text(error), stage)


def time_kernel(request: TimeOnGpu) -> float | None:
    """Return the kernel's best time over several rounds, or None if it cannot run."""
    kernel, how = read_kernel(request.launch.folder), request.launch
    try:
        announce("init", starting_up=True)
        initialise()
        announce("launch")
        memory = GuardedMemory(kernel)
        memory.poison(FIRST_POISON)
        with LoadedKernel(kernel, Path(how.folder, IMAGE).read_bytes(), how, memory.content.nbytes) as loaded:
            base = loaded.allocate(memory.content.nbytes)
            copy_to(base, memory.content)
            return None if loaded.run(memory.addresses(base)) else _fastest(loaded, memory.addresses(base))
    except (NoRoom, *CUDA_ERRORS):
        return None


def _fastest(loaded: LoadedKernel, addresses: dict[str, int]) -> float:
    stream, start, end = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Event(), cupy.cuda.Event()
    stream.begin_capture()
    for _ in range(_CALLS):
        loaded.enqueue(addresses, stream.ptr)
    graph, rounds = stream.end_capture(), list[float]()
    while len(rounds) < _ROUNDS and sum(rounds) < _ENOUGH_SECONDS:
        start.record(stream)
        graph.launch(stream)
        end.record(stream)
        end.synchronize()
        rounds.append(cupy.cuda.get_elapsed_time(start, end) / 1000)
    return min(rounds) / _CALLS
