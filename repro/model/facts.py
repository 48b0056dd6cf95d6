"""The facts that can hold of a miscompilation, which tell apart defects with one culprit and damage.

Case files store these phrases, so they never change. None names a step or a defect.
"""

from collections.abc import Iterable
from enum import StrEnum


class Fact(StrEnum):
    """What the culprit was given, what it left as it was, or how its result fails."""

    GUARD = "given a guard"
    IF_AROUND_BLOCK = "given an if around a block"
    CONDITIONAL_LOAD = "given a conditional load"
    DIVIDED_INDEX = "given a division in an index"
    NESTED_DIVISION = "given a division of a remainder in an index"
    LOADED_INDEX = "given a load in an index"
    SUBTRACTED_INDEX = "given a subtraction in an index"
    VARIABLE_EXTENT = "given a variable extent"
    REDUCTION = "given a reduction"
    CROSS_THREAD_REDUCTION = "given a reduction across threads"
    INIT_ALONE = "given an init with no reduction axis"
    INIT_READS = "given an init that reads memory"
    RECOMPUTATION = "given a reduction that a loop repeats"
    VIRTUAL_THREAD = "given a virtual thread"
    VECTOR = "given a vector"
    STRIDED_VECTOR = "given a strided vector"
    UNALIGNED_VECTOR = "given a vector store that may be unaligned"
    SHARED = "given shared memory"
    DYNAMIC_SHARED = "given dynamic shared memory"
    FRAGMENT = "given a wmma fragment"
    PIPELINE = "given a software pipeline"
    ASYNC = "given an asynchronous copy"
    BOOLEANS = "given booleans"
    NARROW_INTEGERS = "given integers of 8 or 16 bits"
    FLOAT8 = "given floats of 8 bits"
    FLOAT16 = "given floats of 16 bits"
    FLOAT64 = "given floats of 64 bits"
    FLAG = "given a flag"  # an operator's attribute that is true or false

    KEEPS_ARITHMETIC = "keeps the operators and constants"
    KEEPS_SIZES = "keeps the buffers' sizes"
    KEEPS_BARRIERS = "keeps every barrier"
    KEEPS_STORES = "keeps every store"

    MAKES_VARIABLE_EXTENT = "leaves more variable extents than it was given"
    MISLEADS = "is right until a pass relies on it"
    OVERRUNS = "overruns a buffer"
    IN_BOUNDS = "stays in bounds"
    OUTPUTS_RIGHT = "leaves the outputs right"
    SPARES_SMALL_NUMBERS = "is not seen to fail on small whole numbers"
    UNWRITTEN = "uses memory that nothing wrote"
    WRITES_RACE = "two writes race"
    RACE_AT_ONE_INDEX = "a write and a read race at one index"
    RACE_AT_TWO_INDICES = "a write and a read race at two indices"


# Those that come and go among the failures of one defect, with the workload and the rest of the schedule.
_INCIDENTAL = frozenset(
    {Fact.CONDITIONAL_LOAD, Fact.DIVIDED_INDEX, Fact.SUBTRACTED_INDEX, Fact.REDUCTION, Fact.RECOMPUTATION}
    | {Fact.SHARED, Fact.UNALIGNED_VECTOR, Fact.KEEPS_SIZES, Fact.KEEPS_STORES, Fact.NESTED_DIVISION}
    | {Fact.LOADED_INDEX, Fact.INIT_READS, Fact.OUTPUTS_RIGHT, Fact.UNWRITTEN, Fact.MAKES_VARIABLE_EXTENT}
)


def calls(intrinsic: str) -> str:
    """Return the fact that the code generator was given a call of this intrinsic."""
    return f"given a call of {intrinsic}"


def firm(facts: Iterable[str]) -> frozenset[str]:
    """Return those facts of one shrunk case that other failures of its defect can be expected to share."""
    return frozenset(facts) - _INCIDENTAL
