"""NVRTC's options: those of TVM's own call, with the environment variables that it obeys."""

import os
import shlex
from typing import Literal

from repro.model.errors import InputError

_REGISTERS, _FOR_PTXAS, _FOR_NVRTC = (
    f"TVM_CUDA_{name}" for name in ("PTXAS_REG_LEVEL", "PTXAS_EXTRA_OPTS", "NVRTC_EXTRA_OPTS")
)
_MODE = "TVM_CUDA_COMPILE_MODE"
# Options that TVM does not pass. Neither changes the code.
HOUSEKEEPING = (
    "--disable-warnings",  # those of NVIDIA's own headers would bury the error
    "--no-cache",  # the cache calls cuInit, after which no fork of this process could use CUDA
)
# The first NVRTC that takes each. An older one has no cache.
_SINCE = {"--minimal": (12, 4), "--no-cache": (12, 9)}
# The end of the prelude that TVM 0.8 to 0.20 put before every kernel, and no later release does.
_OLD_PRELUDE = "  #define int64_t long long\n  #define uint64_t unsigned long long\n#endif\n"


def uses_fast_math(source: str) -> bool:
    """Whether the TVM that wrote the source uses fast math. 0.8 to 0.20 gave nvcc no option but -O3."""
    return _OLD_PRELUDE not in source


def options_for(
    release: tuple[int, int], arch: str, image: Literal["cubin", "ptx"], slim: bool = False, source: str = ""
) -> list[str]:
    """Return our options and those of the TVM that wrote `source`, as far as this NVRTC knows them."""
    ours = [*HOUSEKEEPING, *["--minimal"] * slim]
    of_tvm = options_of_tvm(arch, image, uses_fast_math(source))
    return [*of_tvm, *(each for each in ours if release >= _SINCE.get(each, release))]


def options_of_tvm(arch: str, image: Literal["cubin", "ptx"], fast_math: bool = True) -> list[str]:
    """Return TVM's options in its order, without include folders. Old releases set no register level."""
    level = os.environ.get(_REGISTERS, "10" if fast_math else None)
    for_ptxas = [
        "-v",
        *[f"--register-usage-level={level}"] * (level is not None),
        "--warn-on-local-memory-usage",
        *_words(_FOR_PTXAS),
    ]
    return [
        f"--gpu-architecture={arch if image == 'cubin' else arch.replace('sm_', 'compute_')}",
        "-default-device",
        "--device-int128",
        *(f"-D__NV_SILENCE_{kind}DEPRECATION_{end}=" for kind in ("", "HOST_") for end in ("BEGIN", "END")),
        *(
            f"-U__CUDA_NO_{name}_{part}__"
            for name in ("HALF", "BFLOAT16", "BFLOAT162")
            for part in ("OPERATORS", "CONVERSIONS")
        ),
        *["--use_fast_math"] * fast_math,
        *(f"--ptxas-options={flag}" for flag in for_ptxas),
        *_words(_FOR_NVRTC),
    ]


def variables_in_force() -> dict[str, str]:
    """Return TVM's CUDA variables that are set, for a verdict to record. A choice of nvcc is ignored."""
    found = {name: os.environ[name] for name in (_REGISTERS, _FOR_PTXAS, _FOR_NVRTC) if os.environ.get(name)}
    if (mode := os.environ.get(_MODE, "nvrtc")).lower() != "nvrtc":
        found[_MODE] = f"{mode} (not followed: this verdict is on NVRTC's binary)"
    return found


def _words(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise InputError(f"{variable}: {error}") from None
