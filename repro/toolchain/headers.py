"""Where NVIDIA's headers are: in its wheels, or else in an installed toolkit."""

import functools
import importlib.util
import os
import shlex
import shutil
from pathlib import Path

from repro.model.errors import HarnessError

# The wheels split the headers, and a machine may have only some of them.
_NEEDED = ("cuda_fp16.h", "crt/host_defines.h", "cccl/cuda/std/cstdint")


@functools.cache
def include_directories() -> tuple[Path, ...]:
    for include in (root / "include" for root in _roots()):
        if all((include / header).exists() for header in _NEEDED):
            return include, include / "cccl"
    raise HarnessError(
        "NVIDIA's headers are missing: pip install 'nvidia-cuda-runtime==13.0.*' "
        "'nvidia-cuda-crt==13.0.*' 'nvidia-cuda-cccl==13.0.*'"
    )


def toolkit_for_tvm() -> dict[str, str]:
    """The variables that let TVM compile wherever we can. A toolkit that the user named is left alone.

    TVM looks for NVIDIA's headers beside nvcc, and so misses them where they came as wheels.
    """
    if "CUDA_PATH" in os.environ:
        return {}
    try:
        include, cccl = include_directories()
    except HarnessError:
        return {}
    options = f"{os.environ.get('TVM_CUDA_NVRTC_EXTRA_OPTS', '')} {shlex.quote(f'-I{cccl}')}"
    return {"CUDA_PATH": str(include.parent), "TVM_CUDA_NVRTC_EXTRA_OPTS": options.strip()}


def _roots() -> list[Path]:
    wheels = importlib.util.find_spec("nvidia")
    roots = [Path(folder, "cu13") for folder in (wheels.submodule_search_locations or [] if wheels else [])]
    roots += [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
    if nvcc := shutil.which("nvcc"):
        roots.append(Path(nvcc).resolve().parents[1])
    return [*roots, Path("/usr/local/cuda")]
