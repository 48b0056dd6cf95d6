"""The handler of TimeOnGpu."""

from pathlib import Path

import cupy

from repro.devices.cuda.errors import CUDA_ERRORS
from repro.devices.cuda.launching import LoadedKernel, copy_to, initialise
from repro.devices.cuda.memory import NoRoom
from repro.devices.cuda.messages import TimeOnGpu
from repro.devices.folder import IMAGE, read_kernel
from repro.devices.guards import GuardedMemory
from repro.devices.poison import FIRST_POISON
from repro.isolate.serving import announce

_CALLS = 8  # in one graph, which is launched as a whole, so that Python's time is no part of it
_ROUNDS = 25
_ENOUGH_SECONDS = 0.2


def time_kernel(request: TimeOnGpu) -> float | None:
    """The least of several rounds: other processes' kernels can only add to one."""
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
