"""Finding compute-sanitizer, and the command that starts one of its tools."""

import os
import shutil

from repro.model.messages.execution import Sanitizer

_COMMON = (
    "--show-backtrace=device",
    "--print-limit=0",  # its count is for the life of the process
    "--max-connections=256",  # each instance on a machine needs a port, and by default ten are tried
)
_OF_THE_TOOL = {
    "memcheck": (
        "--padding=65536",  # keeps an overrun from landing in the next allocation, where it would be valid
        "--destroy-on-device-error=kernel",  # the context lives on
        "--report-api-errors=no",  # libraries probe the driver with calls that fail on purpose
    ),
    "racecheck": ("--racecheck-report=hazard",),  # only single hazards come with their threads and values
}
_ALL_HAZARDS = ("--racecheck-detect-level=info", "--print-level=info")


def find_sanitizer() -> str | None:
    toolkits = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    folders = [*os.get_exec_path(), *(f"{toolkit}/bin" for toolkit in toolkits if toolkit)]
    return shutil.which("compute-sanitizer", path=os.pathsep.join(folders))


def command_for(sanitizer: Sanitizer) -> list[str]:
    """To put before the command that it is to watch."""
    options = (*_COMMON, *_OF_THE_TOOL[sanitizer.tool], *_ALL_HAZARDS * sanitizer.all_hazards)
    return [find_sanitizer() or "compute-sanitizer", f"--tool={sanitizer.tool}", *options]
