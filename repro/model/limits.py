"""Sizes past which input is refused, before anything is allocated for it."""

from repro.model.errors import InputError

MIB = 1 << 20

CASE_FILE_BYTES = 64 * MIB  # a frozen kernel carries its expected output
TVMSCRIPT_BYTES = 1 * MIB  # Python's parser needs about a hundred times this in memory
SYNTAX_DEPTH = 120  # far below the depth at which TVM's recursive parser overflows
CUDA_SOURCE_BYTES = 16 * MIB
DATA_DEPTH = 200  # of lists and objects; writing, comparing and pickling them all recurse
STEPS = 2000  # MetaSchedule's longest traces have a few hundred
LAUNCHES = 4096  # launches inside a host loop are listed one by one
BUFFERS = 256
TOTAL_BUFFER_BYTES = 1024 * MIB  # several workers hold a copy at once
MULTIPLY_ADDS = 1 << 34  # keeps the NumPy reference under about a minute

# Of a launch, on every CUDA device.
THREADS_PER_BLOCK = 1024
LONGEST_AXES = {"threadIdx.z": 64, "blockIdx.y": 65_535, "blockIdx.z": 65_535}


def nests_deeper(data: object, depth: int) -> bool:
    """Whether plain data has more than `depth` levels of lists and dictionaries. It does not recurse."""
    level = [data]
    for _ in range(depth):
        level = [
            item
            for each in level
            if isinstance(each, dict | list | tuple)
            for item in (each.values() if isinstance(each, dict) else each)
        ]
    return any(isinstance(each, dict | list | tuple) for each in level)


def require_at_most(what: str, value: int, limit: int) -> None:
    if value > limit:
        raise InputError(f"{what} is {value:,}; the limit is {limit:,}")
