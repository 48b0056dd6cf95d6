"""The handlers of a cell's worker on a GPU: run a kernel between guard bands, from each poison."""

from pathlib import Path

import numpy as np
from cupy.cuda import runtime

from repro.devices.cuda.errors import CUDA_ERRORS, as_fault, in_words
from repro.devices.cuda.launching import LoadedKernel, copy_from, copy_to, initialise
from repro.devices.cuda.memory import NoRoom, resident_threads
from repro.devices.cuda.messages import GpuMemory, RunOnGpu, StartCuda
from repro.devices.folder import IMAGE, read_kernel
from repro.devices.guards import GuardedMemory
from repro.devices.poison import POISONS
from repro.isolate.serving import announce
from repro.model.errors import HarnessError
from repro.model.verdict import Observation, Stage, not_checked


def start(request: StartCuda) -> GpuMemory:
    try:
        initialise()
        return GpuMemory(runtime.memGetInfo()[0], resident_threads())
    except CUDA_ERRORS as error:
        raise HarnessError(f"CUDA does not start: {in_words(error)}") from None


def run(request: RunOnGpu) -> Observation:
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
        return as_fault(error.status, in_words(error), stage)
