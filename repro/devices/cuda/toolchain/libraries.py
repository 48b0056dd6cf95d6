"""NVRTC and nvJitLink of a given toolkit. NVIDIA's own bindings hold one major version in a process."""

import ctypes
import functools
from collections.abc import Callable, Iterable
from typing import Any

from repro.devices.cuda.toolchain.toolkits import INSTALL, Toolkit
from repro.model.errors import HarnessError


@functools.cache
def load(toolkit: Toolkit, name: str) -> ctypes.CDLL:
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
    """A log or an image, through the pair of calls that both libraries have for each."""
    size = ctypes.c_size_t()
    status = get_size(handle, ctypes.byref(size))
    content = ctypes.create_string_buffer(size.value + 1)
    if status or (size.value and (status := get(handle, content))):
        raise HarnessError(f"{get.__name__} failed with status {status}")
    return content.raw[: size.value]
