"""Values for a function's variable sizes that are likely to hurt."""

import bisect
import contextlib
import itertools
from collections.abc import Iterator

from repro.lower.constants import Number, Unsupported, value_at
from repro.lower.functions import size_variables
from repro.lower.ir import (
    VARIABLES,
    Node,
    dtype_of,
    kind,
    launched_axis,
    parameter_buffers,
    subexpressions,
    walk,
)

Sizes = dict[str, Number]
_PRIMES = (7, 5, 11, 3, 13)
_FARTHEST_EDGE = 4096
_EDGES = 3
_FRACTION = 1.5  # exact in every float type, and neither neutral nor whole


def sizes_to_try(function: Node) -> list[tuple[Sizes, bool]]:
    """For a scheduled function. Beside each: whether it is a guess, which the function need not allow.

    All variables take 1, then a prime, then each side of every tile's edge. Last, they all differ.
    """
    variables = size_variables(function)
    if not variables:
        return []
    floats: Sizes = {name: _FRACTION for name, variable in variables.items() if "float" in dtype_of(variable)}
    integers = [name for name in variables if name not in floats]
    extents = [
        extent for buffer in parameter_buffers(function) if buffer is not None for extent in buffer.shape
    ]
    in_shapes = {str(node.name) for e in extents for node in subexpressions(e) if kind(node) in VARIABLES}
    free = [name for name in integers if name not in in_shapes]
    edges = sorted(set(_edges(function, integers)))[:_EDGES]
    alike = sorted({1, _PRIMES[0], *(edge + step for edge in edges for step in (-1, 0, 1))})
    # A scalar that is in no shape may be a count, like the others, or an index or a divisor.
    pairs = [*((size, scalar) for size in alike for scalar in (size, 1)), (_PRIMES[0], 0)]
    rows = [
        (dict.fromkeys(integers, size) | dict.fromkeys(free, scalar), bool(free)) for size, scalar in pairs
    ]
    rows.append((dict(zip(integers, itertools.cycle(_PRIMES))), True))
    most = {name: _most(function, name, variables[name]) for name in integers}
    found: dict[tuple[int, ...], tuple[Sizes, bool]] = {}
    for row, is_guess in rows:
        held = {name: min(size, most[name]) for name, size in row.items()}
        found.setdefault(tuple(held.values()), ({**held, **floats}, is_guess))
    return list(found.values())


def _most(function: Node, name: str, variable: Node) -> int:
    of_type = {"bool": 1, "int8": 127, "uint8": 255}.get(dtype_of(variable), 2 * _FARTHEST_EDGE)
    return int(function.attrs.get("tir_var_upper_bound", {}).get(name, of_type))


def _edges(function: Node, names: list[str]) -> Iterator[int]:
    """For each loop over tiles, the largest size that its first count of tiles holds."""
    for statement, _ in walk(function.body):
        if kind(statement) == "For" or launched_axis(statement):
            extent = statement.extent if kind(statement) == "For" else statement.value

            def count(size: int, extent: Node = extent) -> Number:
                return value_at(extent, dict.fromkeys(names, size))

            with contextlib.suppress(Unsupported):
                edge = bisect.bisect_right(range(1, _FARTHEST_EDGE + 2), max(count(1), 1), key=count)
                if 1 < edge <= _FARTHEST_EDGE:
                    yield edge
