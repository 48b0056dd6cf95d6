"""The text that precedes a kernel's code, and three ways to spend less time parsing it.

They are slim stand-ins for libcu++'s headers, leaving out unused type traits, and precompiled headers.
"""

import contextlib
import os
import re
import tempfile
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from pathlib import Path

_INTEGERS = {
    "int8_t": "signed char",
    "uint8_t": "unsigned char",
    "int16_t": "short",
    "uint16_t": "unsigned short",
    "int32_t": "int",
    "uint32_t": "unsigned int",
    "int64_t": "long long",
    "uint64_t": "unsigned long long",
}

_LIMITS = "#include <cuda/std/limits>\n"
# TVM's runtime gives NVRTC these names too, and generated code relies on them.
_PRELUDE = (
    f"#include <cuda/std/cstdint>\n{_LIMITS}"
    + "".join(f"using cuda::std::{name};\n" for name in _INTEGERS)
    + "#define __asm__ asm\n#define __volatile__ volatile\n"
    + "#define INFINITY (::cuda::std::numeric_limits<float>::infinity())\n"
)

# The layout of cuda.h, which NVRTC cannot include.
_TENSOR_MAP = "typedef struct alignas(64) CUtensorMap_st { unsigned long long opaque[16]; } CUtensorMap;\n"

# Parsing libcu++ takes most of a small kernel's compile time. TVM's vectors of 8-bit floats use `is_same`.
# The other traits are only declared, so a kernel that uses one fails to compile and gets the real headers.
_TRAITS = """
template <class, class> struct is_same { static constexpr bool value = false; };
template <class A> struct is_same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class> struct is_integral;
template <class> struct is_signed;
template <class> struct is_unsigned;
template <class> struct is_floating_point;
template <bool, class = void> struct enable_if;
template <bool, class, class> struct conditional;
"""
SLIM_HEADERS = {
    f"cuda/std/{name}": f"#pragma once\nnamespace cuda::std {{\n{body}\n}}\n"
    for name, body in {
        "cstdint": "\n".join(f"using {name} = {builtin};" for name, builtin in _INTEGERS.items()),
        "type_traits": _TRAITS,
        "limits": "template <class> struct numeric_limits;",
    }.items()
}
_TRAITS_IMPORT = re.compile(
    r"#include <cuda/std/type_traits>\s+namespace std \{(?:\s+using cuda::std::\w+;)+\s+\}"
)
_INTEGERS_IMPORT = re.compile(r"#include <cuda/std/cstdint>|using cuda::std::u?int\d+_t;")

PCH_SINCE = (12, 8)  # the first NVRTC that has precompiled headers
PCH_HEADER = "preamble.h"
_PCH_FILES_KEPT = 12  # of 4 to 11 MiB each
_FIRST_KERNEL = '\nextern "C" __global__'
# A preamble that has been met only once has no file, so that a single kernel pays for none.
_pch_files: OrderedDict[Hashable, int | None] = OrderedDict()


def prelude_for(source: str, limits: bool = True) -> str:
    return (_PRELUDE if limits else _PRELUDE.replace(_LIMITS, "")) + _TENSOR_MAP * ("CUtensorMap" in source)


def without_unused_traits(source: str) -> str | None:
    """Return the source with TVM's import of the type traits blanked, which saves NVRTC over a second.

    Return None if it has no such import, or names anything in `std` besides the integer types.
    """
    lighter, count = _TRAITS_IMPORT.subn(lambda found: "\n" * found[0].count("\n"), source)
    return lighter if count and not re.search(r"\bstd\b", _INTEGERS_IMPORT.sub("", lighter)) else None


def split_preamble(source: str) -> tuple[str, str]:
    """Split the source before its first kernel. The rest includes the preamble; both keep their lines."""
    end = source.find(_FIRST_KERNEL) + 1
    line = source.count("\n", 0, end) + 1
    return f'#line 1 "kernel.cu"\n{source[:end]}', f'#include "{PCH_HEADER}"\n#line {line}\n{source[end:]}'


@contextlib.contextmanager
def pch_option(preamble: str, options: list[str]) -> Iterator[str | None]:
    """Yield NVRTC's option that creates or uses this preamble's precompiled header; None if it is new.

    A preamble takes up to 45 ms to parse. NVRTC can use the file only in the process that made it, so the
    file is unlinked at once and kept open.
    """
    key = preamble, *options, os.getpid()
    is_new, descriptor = key not in _pch_files, _pch_files.setdefault(key)
    _pch_files.move_to_end(key)
    if len(_pch_files) > _PCH_FILES_KEPT and (oldest := _pch_files.popitem(last=False)[1]) is not None:
        os.close(oldest)
    if is_new or descriptor is not None:
        yield None if is_new else f"--use-pch=/proc/self/fd/{descriptor}"
        return
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "preamble.pch")
        yield f"--create-pch={made}"
        if made.exists():
            _pch_files[key] = os.open(made, os.O_RDONLY)
