"""On a GPU machine, writes compute-sanitizer's output for each kernel in captured/.

PYTHONPATH=. python tests/devices/cuda/sanitizer/capture.py OUTPUT_FOLDER [NAME...]
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from repro.devices.cuda.messages import GpuLaunch, Sanitizer
from repro.devices.cuda.sanitizer.session import SanitizerSession
from repro.devices.cuda.sanitizer.tool import find_sanitizer
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.devices.folder import IMAGE_WITH_LINES, write_kernel
from repro.model.architectures import DEFAULT_ARCH
from repro.model.kernel import Buffer, Kernel, Launch

CAPTURED = Path(__file__).with_name("captured")


def kernel_of(name):
    buffers = (Buffer("in", "input", "float32", (128,)), Buffer("out", "output", "float32", (128,)))
    launch = Launch("copy", ("in", "out"), (2, 1, 1), (64, 1, 1))
    return Kernel((CAPTURED / f"{name}.cu").read_text(), buffers, (launch,))


def capture(name):
    kernel = kernel_of(name)
    check = "memcheck" if any(word in name for word in ("misaligned", "outside", "helper")) else "racecheck"
    Path(sys.argv[1], f"{name}.txt").write_text(output_of(check, kernel))
    if name == "clean":
        Path(sys.argv[1], "clean_memcheck.txt").write_text(output_of("memcheck", kernel))


def output_of(tool, kernel):
    """The reports, and then a line for each buffer's address."""
    with tempfile.TemporaryDirectory() as folder:
        write_kernel(folder, kernel)
        Path(folder, IMAGE_WITH_LINES).write_bytes(
            compile_source(kernel.source, DEFAULT_ARCH, "cubin", line_info=True).image
        )
        session = SanitizerSession(
            Sanitizer(tool, DEFAULT_ARCH, all_hazards=tool == "racecheck"), find_sanitizer()
        )
        _, seen = session.watch(GpuLaunch(folder, False, f"{folder}/lock"))
    return seen.text + "".join(f"launcher: {name} is at {at:#x}\n" for name, at in seen.addresses.items())


if __name__ == "__main__":
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(capture, sys.argv[2:] or [path.stem for path in CAPTURED.glob("*.cu")]))
