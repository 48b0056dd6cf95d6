"""Finding compute-sanitizer, and the command that starts one of its tools."""

import os
import shutil

from repro.devices.cuda.messages import Sanitizer
from repro.devices.cuda.toolchain.toolkits import wheel_folders

# Earlier wheels, and all of CUDA 12's, lack the programs with which the tool starts its target.
REQUIREMENT = "nvidia-cuda-sanitizer-api>=13.4.92,<14"
_PROGRAM = "compute-sanitizer"
_COMMON = (
    "--show-backtrace=device",
    "--print-limit=0",  # its count is for the life of the process
    "--max-connections=256",  # each instance on a machine needs a port, and by default ten are tried
)
_TOOL_OPTIONS = {
    "memcheck": (
        "--padding=65536",  # keeps an overrun from landing in the next allocation, where it would be valid
        "--destroy-on-device-error=kernel",  # the context lives on
        "--report-api-errors=no",  # libraries probe the driver with calls that fail on purpose
    ),
    "racecheck": ("--racecheck-report=hazard",),  # only single hazards come with their threads and values
}
_ALL_HAZARDS = ("--racecheck-detect-level=info", "--print-level=info")


def installed_sanitizers() -> list[str]:
    """Return the programs to try, in order: a toolkit's, which suits the user's driver, then the wheel's."""
    toolkits = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    of_toolkits = [*os.get_exec_path(), *(f"{toolkit}/bin" for toolkit in toolkits if toolkit)]
    # Only the wheels that work have this folder. All have a program in bin/, which CUDA_PATH may lead to.
    of_wheels = [str(folder / _PROGRAM) for folder in wheel_folders(13)]
    skipped = {os.path.realpath(folder / "bin") for folder in wheel_folders(13)}
    of_toolkits = [folder for folder in of_toolkits if os.path.realpath(folder) not in skipped]
    found = (shutil.which(_PROGRAM, path=os.pathsep.join(folders)) for folders in (of_toolkits, of_wheels))
    return list(dict.fromkeys(filter(None, found)))


def find_sanitizer() -> str | None:
    """Return the first of `installed_sanitizers`, or None if there is none."""
    return next(iter(installed_sanitizers()), None)


def command_for(sanitizer: Sanitizer, program: str) -> list[str]:
    """Return the command that starts one tool of `program`. Append the command to be checked."""
    options = (*_COMMON, *_TOOL_OPTIONS[sanitizer.tool], *_ALL_HAZARDS * sanitizer.all_hazards)
    return [program, f"--tool={sanitizer.tool}", *options]
