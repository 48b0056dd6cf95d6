"""Choosing the CUDA that builds a kernel, and finding its parts in NVIDIA's wheels or in a toolkit.

CUDA 13 and 12 may be installed side by side. All but `load` only look at files, so any process may ask.
"""

import ctypes
import functools
import importlib.util
import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from repro.model.architectures import OLDEST_CAPABILITY, OLDEST_CAPABILITY_OF_ANY, capability
from repro.model.errors import HarnessError, InputError
from repro.model.machine import Unavailable

VARIABLE = "REPRO_CUDA"
INSTALL = {12: "pip install 'kernel-repro[cuda12]'", 13: "pip install kernel-repro"}
_OLDEST_CAPABILITY = {13: OLDEST_CAPABILITY, 12: OLDEST_CAPABILITY_OF_ANY}
_OLDEST_DRIVER = {13: 580, 12: 525}
# The wheels of CUDA 13 share one folder. Those of CUDA 12 each have their own.
_WHEELS = {13: ("cu13",), 12: ("cuda_runtime", "cuda_nvcc", "cuda_cccl", "cuda_nvrtc", "nvjitlink")}


@dataclass(frozen=True)
class Toolkit:
    """One major version of CUDA. Its `places`, each the folders of one installation, are tried in turn."""

    major: int
    places: tuple[tuple[Path, ...], ...]

    @property
    def oldest_capability(self) -> int:
        return _OLDEST_CAPABILITY[self.major]

    def library(self, name: str) -> Path:
        """Return the path of a library such as "nvrtc". Raise HarnessError if it is missing."""
        if found := _library_in([root for place in self.places for root in place], name, self.major):
            return found
        raise HarnessError(f"CUDA {self.major}'s lib{name} is missing: {INSTALL[self.major]}")


def toolkit_for(arch: str | None = None, driver: tuple[int, int] | None = None) -> Toolkit:
    """Return the first toolkit that builds for `arch` and suits `driver`, or raise HarnessError."""
    found = _choose(arch, driver)
    if isinstance(found, Unavailable):
        raise HarnessError(str(found))
    return found


def why_cannot_build(arch: str, driver: tuple[int, int] | None = None) -> Unavailable | None:
    """Return why no installed toolkit builds for `arch` and `driver`, with a remedy; None if one does."""
    found = _choose(arch, driver)
    return found if isinstance(found, Unavailable) else None


def environment_for(driver: tuple[int, int]) -> dict[str, str]:
    """Return the variables that make a worker build what this driver loads."""
    found = _choose(None, driver)
    is_usual = isinstance(found, Unavailable) or found == allowed()[0]
    return {} if is_usual else {VARIABLE: str(toolkit_for(None, driver).major)}


def allowed() -> list[Toolkit]:
    """Return the installed toolkits, or only the one that REPRO_CUDA names."""
    named = os.environ.get(VARIABLE, "").strip()
    if named not in ("", *map(str, _WHEELS)):
        raise InputError(f"{VARIABLE} must be 12 or 13, not {named[:40]!r}")
    return [toolkit for toolkit in installed() if named in ("", str(toolkit.major))]


@functools.cache
def installed() -> tuple[Toolkit, ...]:
    """Return the toolkits that have an NVRTC. Those from wheels come before those of the system."""
    wheels = {major: wheel_folders(major) for major in _WHEELS}
    roots = _system_roots()
    majors = [major for major in wheels if _library_in(list(wheels[major]), "nvrtc", major)]
    majors += [major for major in wheels if major not in majors and _library_in(roots, "nvrtc", major)]
    return tuple(Toolkit(major, (wheels[major], *((root,) for root in roots))) for major in majors)


def wheel_folders(major: int) -> tuple[Path, ...]:
    """Return the folders into which NVIDIA's wheels of this CUDA install. They need not exist."""
    package = importlib.util.find_spec("nvidia")
    folders = (package.submodule_search_locations or []) if package else []
    return tuple(Path(folder, name) for folder in folders for name in _WHEELS[major])


def _choose(arch: str | None, driver: tuple[int, int] | None) -> Toolkit | Unavailable:
    def objection(major: int) -> str | None:
        if arch and capability(arch) < _OLDEST_CAPABILITY[major]:
            return f"CUDA {major} cannot build for {arch}, since it starts at sm_{_OLDEST_CAPABILITY[major]}"
        if driver and driver[0] < major:
            return (
                f"the driver is for CUDA {driver[0]}.{driver[1]}, "
                f"and loads neither the PTX nor the cubins of CUDA {major}"
            )
        return None

    toolkits = allowed()
    if fitting := next((toolkit for toolkit in toolkits if not objection(toolkit.major)), None):
        return fitting
    reason = (toolkits and objection(toolkits[0].major)) or "NVRTC is not installed"
    if majors := [major for major in _WHEELS if not objection(major)]:
        is_barred = any(toolkit.major in majors for toolkit in installed())
        return Unavailable(reason, f"unset {VARIABLE}" if is_barred else _how_to_install(majors))
    if driver and driver[0] < 12:
        newer = f"update the driver to {_OLDEST_DRIVER[12]} or later (on a Jetson, JetPack 6)"
        return Unavailable(
            reason, f"{newer}, or check without the GPU: --arch {arch or 'ARCH'} --executor cpu"
        )
    return Unavailable(reason, f"no CUDA from 12 on builds for {arch}, so name a newer architecture")


def _how_to_install(majors: list[int]) -> str:
    named = os.environ.get(VARIABLE, "").strip()
    if named and int(named) not in majors:
        return f"unset {VARIABLE}, and {INSTALL[majors[0]]}"
    return INSTALL[int(named or majors[0])]


def _library_in(roots: list[Path], name: str, major: int) -> Path | None:
    paths = (root / folder / f"lib{name}.so.{major}" for root in roots for folder in ("lib", "lib64"))
    return next(filter(Path.exists, paths), None)


def _system_roots() -> list[Path]:
    roots = [Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
    if nvcc := shutil.which("nvcc"):
        roots.append(Path(nvcc).resolve().parents[1])
    return [*roots, Path("/usr/local/cuda")]


@functools.cache
def load(toolkit: Toolkit, name: str) -> ctypes.CDLL:
    """Load a library with ctypes, since NVIDIA's own bindings allow only one major version in a process."""
    path = toolkit.library(name)
    try:
        # NVRTC opens this by name as it compiles, and older ones do not look beside themselves.
        for companion in path.parent.glob(f"lib{name}-builtins.so.{toolkit.major}.*"):
            ctypes.CDLL(str(companion))
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise HarnessError(f"lib{name} cannot be loaded ({error}): {INSTALL[toolkit.major]}") from None


def strings(texts: Iterable[str]) -> Any:
    encoded = [text.encode() for text in texts]
    return (ctypes.c_char_p * len(encoded))(*encoded)


def fetch(handle: ctypes.c_void_p, get_size: Callable[..., int], get: Callable[..., int]) -> bytes:
    """Return a log or an image, through the pair of calls that NVRTC and nvJitLink have for each."""
    size = ctypes.c_size_t()
    status = get_size(handle, ctypes.byref(size))
    content = ctypes.create_string_buffer(size.value + 1)
    if status or (size.value and (status := get(handle, content))):
        raise HarnessError(f"{get.__name__} failed with status {status}")
    return content.raw[: size.value]
