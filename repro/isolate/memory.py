"""The cap on a worker's resident memory.

The kernel cannot enforce it: RLIMIT_RSS does nothing, and CUDA reserves far more addresses than it uses.
"""

import functools
import math
import os
from pathlib import Path

from repro.model.errors import InputError

VARIABLE = "REPRO_WORKER_GIB"
GIB = 1 << 30
_DEFAULT_GIB = 8  # a few copies of the largest buffers, and the cpu executor's history of their accesses
_PAGE = os.sysconf("SC_PAGE_SIZE")
# A container's limit, under each version of control groups.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_cap() -> int:
    """Return the cap in bytes: REPRO_WORKER_GIB, or else the smaller of 8 GiB and half of the memory."""
    given = os.environ.get(VARIABLE)
    if not given:
        return min(_DEFAULT_GIB * GIB, _machine_bytes() // 2)
    try:
        size = float(given) * GIB
    except ValueError:
        size = math.nan
    if not 0 < size < math.inf:
        raise InputError(f"{VARIABLE} must be a positive number, not {given[:40]!r}")
    return int(size)


def resident_bytes(pid: int) -> int:
    """Return the process's resident memory, or 0 if it has ended."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * _PAGE
    except (FileNotFoundError, ProcessLookupError):
        return 0


@functools.cache
def _machine_bytes() -> int:
    limits = [path.read_text().strip() for path in map(Path, _LIMIT_FILES) if os.access(path, os.R_OK)]
    return min([os.sysconf("SC_PHYS_PAGES") * _PAGE, *(int(text) for text in limits if text.isdigit())])
