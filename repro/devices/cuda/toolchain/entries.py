"""Reading the kernels' names and parameter counts from a cubin or PTX, where no macro hides them."""

import re
import struct
from collections.abc import Iterable

from repro.model.errors import InputError
from repro.model.kernel import Launch

_PTX_ENTRY = re.compile(rb"^[.\w \t]*\.entry\s+([\w$]+)\s*(?:\(([^)]*)\))?", re.MULTILINE)
_ELF, _SYMBOL_TABLE = b"\x7fELF", 2
_IS_KERNEL = 0x10  # in a symbol's st_other
_HAS_PAYLOAD = 4  # the format of an attribute whose value is the length of what follows
_PARAMETER = (0x17, 0x45)  # the attributes that describe one, in a small list and in a large one


def require_launchable(launches: Iterable[Launch], image: bytes) -> None:
    """Raise InputError unless each launch names a kernel of `image` and gives it every argument."""
    if not image:  # an option of the user's, such as -dlto, can leave NVRTC with no cubin to give
        return
    counts = parameter_counts(image)
    for launch in launches:
        name, given = launch.function, len(launch.arguments)
        if name not in counts:
            is_mangled = any(other.startswith("_Z") and f"{len(name)}{name}" in other for other in counts)
            advice = f'; declare {name} extern "C", or C++ mangles its name' * is_mangled
            raise InputError(f'the CUDA source has no extern "C" __global__ function {name}{advice}')
        if (taken := counts[name]) != given:
            raise InputError(f"{name} takes {taken} argument{'s' * (taken != 1)}, the launch gives {given}")


def parameter_counts(image: bytes) -> dict[str, int]:
    """Return each kernel's number of parameters, by the name that the driver looks up."""
    if image.startswith(_ELF):
        return _in_cubin(image)
    return {name.decode(): listed.count(b".param ") for name, listed in _PTX_ENTRY.findall(image)}


def _in_cubin(cubin: bytes) -> dict[str, int]:
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    stride, count, names = struct.unpack_from("<HHH", cubin, 0x3A)
    headers = [struct.unpack_from("<II16xQQI", cubin, table + number * stride) for number in range(count)]
    contents = [cubin[start : start + size] for _, _, start, size, _ in headers]
    sections = {
        _name(contents[names], header[0]): body for header, body in zip(headers, contents, strict=True)
    }
    kernels = (
        _name(contents[link], name)
        for (_, kind, _, _, link), body in zip(headers, contents, strict=True)
        if kind == _SYMBOL_TABLE
        for name, other in struct.iter_unpack("<IxB18x", body)
        if other & _IS_KERNEL
    )
    return {kernel: _parameters_in(sections.get(f".nv.info.{kernel}", b"")) for kernel in kernels}


def _name(strings: bytes, start: int) -> str:
    return strings[start : strings.index(0, start)].decode(errors="replace")


def _parameters_in(attributes: bytes) -> int:
    count = position = 0
    while position < len(attributes):
        form, attribute, value = struct.unpack_from("<BBH", attributes, position)
        count += attribute in _PARAMETER
        position += 4 + (value if form == _HAS_PAYLOAD else 0)
    return count
