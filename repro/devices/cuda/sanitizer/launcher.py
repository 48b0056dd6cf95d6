"""The process that runs under compute-sanitizer. It launches one kernel for each line of its input.

Each buffer is an allocation of its exact size, so that an overrun of one byte is out of bounds.
"""

import sys
from pathlib import Path

import msgspec

from repro.devices.cuda.errors import CUDA_ERRORS, error_text
from repro.devices.cuda.launching import LoadedKernel, copy_to, initialise
from repro.devices.cuda.memory import NoRoom
from repro.devices.cuda.messages import MARK, Finished, GpuLaunch, Placed
from repro.devices.folder import IMAGE_WITH_LINES, read_kernel
from repro.devices.poison import initial_memory


def launch(how: GpuLaunch) -> Finished:
    kernel, image = read_kernel(how.folder), Path(how.folder, IMAGE_WITH_LINES).read_bytes()
    try:
        initialise()
        with LoadedKernel(kernel, image, how, sum(buffer.nbytes for buffer in kernel.buffers)) as loaded:
            addresses = {buffer.name: loaded.allocate(buffer.nbytes) for buffer in kernel.buffers}
            for name, content in initial_memory(kernel).items():
                copy_to(addresses[name], content)
            _say(Placed(addresses))
            refused = loaded.run(addresses)
    except NoRoom as shortfall:
        return Finished(str(shortfall))
    except CUDA_ERRORS as error:
        return Finished(error_text(error), must_retire=True)
    return Finished(refused.evidence.message if refused else None)


def _say(message: Placed | Finished) -> None:
    sys.stdout.buffer.write(b"\n" + MARK + msgspec.json.encode(message) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        _say(launch(msgspec.json.decode(line, type=GpuLaunch)))
