"""Precompiled preambles. TVM begins its kernels with a few fixed texts, which take up to 45 ms to parse.

NVRTC can use such a file only in the process that made it, so each is unlinked at once and ends with it.
"""

import contextlib
import os
import tempfile
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from pathlib import Path

SINCE = (12, 8)  # the first NVRTC that has them
HEADER = "preamble.h"
_KEPT = 12  # of 4 to 11 MiB each
_FIRST_KERNEL = '\nextern "C" __global__'

# A preamble that has been met only once has no file, so that a single kernel pays for none.
_files: OrderedDict[Hashable, int | None] = OrderedDict()


def split(source: str) -> tuple[str, str]:
    """What comes before the first kernel, and the rest, which includes it. Both keep their line numbers."""
    end = source.find(_FIRST_KERNEL) + 1
    line = source.count("\n", 0, end) + 1
    return f'#line 1 "kernel.cu"\n{source[:end]}', f'#include "{HEADER}"\n#line {line}\n{source[end:]}'


@contextlib.contextmanager
def option_for(preamble: str, options: list[str]) -> Iterator[str | None]:
    """NVRTC's option that makes or uses the file for this preamble; None if it is new."""
    key = preamble, *options, os.getpid()
    is_new, descriptor = key not in _files, _files.setdefault(key)
    _files.move_to_end(key)
    if len(_files) > _KEPT and (oldest := _files.popitem(last=False)[1]) is not None:
        os.close(oldest)
    if is_new or descriptor is not None:
        yield None if is_new else f"--use-pch=/proc/self/fd/{descriptor}"
        return
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "preamble.pch")
        yield f"--create-pch={made}"
        if made.exists():
            _files[key] = os.open(made, os.O_RDONLY)
