"""Which elements an access touches, and in which thread, found by running its indices in NumPy."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind, op_name, operands
from repro.compilers.tvm.soundness.nest import Access, Loop, Program, Undecidable
from repro.model.tir_operators import BINARY_CALLS, BINARY_NODES

Array = Any
Coordinate = str | Loop  # a thread axis, or a loop that is bound to none

# Above the first size only the start of the outer loops is run. Above the second, memory would run out.
_QUICK, _MOST = 1 << 17, 1 << 23
_LONGEST_VARYING = 1 << 10
_OPERATIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, each.ufunc) for name, each in (BINARY_NODES | BINARY_CALLS).items() if each.ufunc},
    **dict.fromkeys(("Select", "if_then_else"), np.where),
    **dict.fromkeys(("Cast", "likely"), np.asarray),
    "Not": np.logical_not,
}


def coordinate(loop: Loop) -> Coordinate:
    """Return the loop's axis if it is bound, else itself. Loops bound to one axis are one variable."""
    return loop.axis or loop


class Iterations:
    """Evaluates expressions over all iterations at once. Each loop that one needs adds an array dimension."""

    def __init__(self, program: Program, lengths: dict[Coordinate, int] | None = None) -> None:
        self._program = program
        self._lengths = lengths or {}
        self._positions: dict[Coordinate, Array] = {}
        self._values: dict[int, Array] = {}
        self._shape: list[int] = []
        self.conditions: list[Array] = []

    def position(self, key: Coordinate, length: Array) -> Array:
        if key not in self._positions:
            self._positions[key] = self.count(self._lengths.get(key, length))
        return self._positions[key]

    def count(self, length: Array) -> Array:
        """Return 0, 1, ... along a new dimension, up to a length that may vary over the others."""
        longest = max(int(np.max(length)), 1)
        counted = np.arange(longest).reshape(-1, *[1] * len(self._shape)) if longest > 1 else np.int64(0)
        self._shape += [longest] * (longest > 1)
        if math.prod(self._shape) > _MOST:
            raise Undecidable("the schedule is too large to follow each element from thread to thread")
        if np.ndim(length):
            self.conditions.append(counted < length)
        return counted

    def bind(self, variable: Node, values: Array) -> None:
        self._values[hash(variable)] = values

    def value(self, expression: Node) -> Array:
        name = kind(expression)
        if name == "IntImm":
            return int(expression)
        if name in VARIABLES:
            return self._variable(expression)
        name = op_name(expression) or name
        if name not in _OPERATIONS:
            raise Undecidable(f"an index holds `{str(expression)[:60]}`, which the rules cannot follow")
        return _OPERATIONS[name](*map(self.value, operands(expression)))

    def where_valid(self, *arrays: Array) -> list[Array]:
        valid: Array = np.True_
        for condition in self.conditions:
            valid = np.logical_and(valid, condition)
        valid, *spread = np.broadcast_arrays(valid, *arrays)
        return [array[valid] for array in spread]

    def _variable(self, variable: Node) -> Array:
        key = hash(variable)
        if key in self._program.sizes:
            return np.asarray(self._program.sizes[key])
        if key not in self._values:
            definition = self._program.definitions.get(key)
            if definition is None:
                raise Undecidable(f"an index depends on {variable.name}, which no loop defines")
            if isinstance(definition, Loop):
                start, extent = self.value(definition.node.min), self.value(definition.node.extent)
                self._values[key] = start + self.position(coordinate(definition), extent)
            else:
                self._values[key] = self.value(definition)
        return self._values[key]


def touched(
    access: Access, moments: Sequence[Loop], owners: Sequence[Loop], lengths: dict[Coordinate, int]
) -> tuple[Array, Array]:
    """Return two arrays with an entry for each dynamic access: its element, and who accesses it.

    An element counts as a new one in each iteration of `moments`. `owners` are the loops whose iterations
    count as different accessors.
    """
    grid = Iterations(access.stage.program, lengths)
    grid.conditions += [grid.value(predicate) for predicate in access.stage.predicates]
    element = 0
    for (start, extent), size in zip(access.spans, map(grid.value, access.buffer.shape), strict=True):
        index = grid.value(start) + (0 if extent is None else grid.count(grid.value(extent)))
        grid.conditions.append((index >= 0) & (index < size))
        element = element * size + index
    elements, touchers = grid.where_valid(_number(grid, moments, element), _number(grid, owners, 0))
    return elements, touchers


def affordable_lengths(accesses: Collection[Access], outer: Sequence[Loop]) -> dict[Coordinate, int]:
    """Return shorter lengths for the `outer` loops, whose iterations are alike, to keep `touched` quick."""
    lengths: dict[Coordinate, int] = {}

    def size(access: Access) -> int:
        extents = {coordinate(loop): loop.extent or 1 for loop in access.loops}
        return math.prod(lengths.get(key, extent) for key, extent in extents.items())

    for most in (2, 1):
        for loop in outer:
            if max(map(size, accesses)) > _QUICK and loop.extent:
                lengths[coordinate(loop)] = min(loop.extent, most)
    return lengths


def span_of(loop: Loop) -> int:
    """Return an upper bound on the loop's extent."""
    return loop.extent or _LONGEST_VARYING


def _number(grid: Iterations, loops: Sequence[Loop], number: Array) -> Array:
    for loop in loops:
        number = number * span_of(loop) + grid.position(coordinate(loop), grid.value(loop.node.extent))
    return number
