"""Leaving out the header of type traits, which TVM includes in every kernel and few kernels use.

NVRTC takes over a second to parse it, several times as long as it takes for all the rest of a small kernel.
"""

import re

_TRAITS = re.compile(r"#include <cuda/std/type_traits>\s+namespace std \{(?:\s+using cuda::std::\w+;)+\s+\}")
_INTEGERS = re.compile(r"#include <cuda/std/cstdint>|using cuda::std::u?int\d+_t;")


def without_unused_traits(source: str) -> str | None:
    """The source with blank lines in place of TVM's import of the traits, so that line numbers stay.

    None if it has no such import, or names anything in `std` besides the integer types.
    """
    lighter, count = _TRAITS.subn(lambda found: "\n" * found[0].count("\n"), source)
    return lighter if count and not re.search(r"\bstd\b", _INTEGERS.sub("", lighter)) else None
