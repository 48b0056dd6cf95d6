"""Finding NVIDIA's headers, always of the compiler's own major version."""

import functools
import os
import re
import shlex
from pathlib import Path

from repro.devices.cuda.toolchain.toolkits import INSTALL, Toolkit, installed, toolkit_for
from repro.model.errors import HarnessError

# The wheels split the headers, and a machine may have only some of them.
_NEEDED = ("cuda.h", "cuda_fp16.h", "crt/host_defines.h", "cuda/std/cstdint")
_VERSION = re.compile(rb"#define CUDA_VERSION (\d+)")


def include_directories(toolkit: Toolkit | None = None) -> tuple[Path, ...]:
    """Return the include folders of the toolkit, or of the default one. The first holds cuda.h."""
    return _directories(toolkit or toolkit_for())


def version_of_headers(include: Path) -> tuple[int, int]:
    found = _VERSION.search((include / "cuda.h").read_bytes())
    number = int(found[1]) if found else 0
    return number // 1000, number % 1000 // 10


def toolkit_for_tvm() -> dict[str, str]:
    """Return the environment that lets TVM find NVIDIA's headers. It is empty if the user set CUDA_PATH.

    TVM looks for NVIDIA's headers beside nvcc, and so misses them where they came as wheels.
    """
    if "CUDA_PATH" in os.environ or not installed():
        return {}
    try:
        include, *others = include_directories(installed()[0])  # TVM's NVRTC is not ours to choose
    except HarnessError:
        return {}
    ours = shlex.join(f"-I{folder}" for folder in others)
    options = f"{os.environ.get('TVM_CUDA_NVRTC_EXTRA_OPTS', '')} {ours}"
    return {"CUDA_PATH": str(include.parent), "TVM_CUDA_NVRTC_EXTRA_OPTS": options.strip()}


@functools.cache
def _directories(toolkit: Toolkit) -> tuple[Path, ...]:
    for place in toolkit.places:
        folders = [root / folder for root in place for folder in ("include", "include/cccl")]
        holders = [next((each for each in folders if (each / name).exists()), None) for name in _NEEDED]
        found = list(filter(None, holders))
        if len(found) == len(_NEEDED) and version_of_headers(found[0])[0] == toolkit.major:
            return tuple(dict.fromkeys(found))
    raise HarnessError(f"NVIDIA's headers for CUDA {toolkit.major} are missing: {INSTALL[toolkit.major]}")
