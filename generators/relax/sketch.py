"""A graph while it is drawn, and the moves that add an operator to it."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from hypothesis import strategies as st

from generators.choices import sometimes, weighted
from repro.model.workloads import Graph, Operation, Shape, Tensor

T = TypeVar("T")

# Each dtype's weight for a graph's first input.
FLOATS = {"float32": 16, "float16": 10, "bfloat16": 3, "float64": 1}
SIGNED = {"int32": 2, "int8": 3, "int64": 2, "int16": 1}
INTEGERS = SIGNED | {"uint8": 2, "uint16": 1, "uint32": 1, "uint64": 1}
NUMBERS = FLOATS | INTEGERS
FLOAT8 = {"float8_e4m3fn": 1, "float8_e5m2": 1}
BOOL = {"bool": 2}
ANY = NUMBERS | BOOL | FLOAT8

MOST_ELEMENTS = 1 << 15  # of one tensor
MOST_WORK = 1 << 20  # terms of one operation
MOST_AXES = 5
SHORT = {1: 6, 2: 4, 3: 4, 4: 3, 5: 1, 6: 1, 7: 1, 8: 2}
# Whole tiles and warps, and the extents just beside them.
LONG = {
    1: 5,
    2: 2,
    3: 2,
    4: 2,
    6: 1,
    7: 1,
    8: 2,
    10: 1,
    12: 1,
    15: 1,
    16: 3,
    17: 2,
    24: 1,
    31: 1,
    32: 3,
    33: 2,
}
LONG |= {
    48: 1,
    63: 1,
    64: 3,
    65: 2,
    96: 1,
    127: 1,
    128: 2,
    129: 1,
    256: 2,
    257: 1,
    513: 1,
    1024: 1,
    1025: 1,
    4097: 1,
}


class Unfit(Exception):
    """A move does not apply to the tensor that it was given."""


class Dynamic(int):
    """The extent at which a dynamic axis is run. It has no `name` if Relax derives it from another."""

    name: str | None = None


def derived(extent: int, *sources: int) -> int:
    """Return an extent that is dynamic if one of those that it was computed from is."""
    return Dynamic(extent) if any(isinstance(each, Dynamic) for each in sources) else int(extent)


def product(extents: Sequence[int]) -> int:
    return extents[0] if len(extents) == 1 else derived(math.prod(extents), *extents)


def static(*extents: int) -> None:
    fits(not any(isinstance(each, Dynamic) for each in extents))


def fits(condition: object) -> None:
    if not condition:
        raise Unfit


def with_extent(shape: Shape, axis: int, *extents: int) -> Shape:
    """Return the shape with these extents, or none, in place of one axis."""
    axis %= len(shape)
    return (*shape[:axis], *extents, *shape[axis + 1 :])


class Value(NamedTuple):
    number: int  # an operation counts from 0, and an input down from -1
    shape: Shape
    dtype: str

    @property
    def rank(self) -> int:
        return len(self.shape)


class Sketch:
    """Every choice is a draw from Hypothesis, and shrinks toward the first option."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw
        self.channels_last = self.chance(30)
        self.values: list[Value] = []  # what later operations may read again
        self._inputs: list[Tensor] = []
        self._operations: list[Operation] = []
        self._sizes: dict[str, int] = {}

    def pick(self, options: Mapping[T, int] | Sequence[T]) -> T:
        """Choose from a sequence, or by weight from a mapping."""
        fits(options)
        weights = tuple(options.values()) if isinstance(options, Mapping) else (1,) * len(options)
        return list(options)[self._draw(_position(weights))]

    def chance(self, percent: int) -> bool:
        return self._draw(_chance(percent))

    def between(self, low: int, high: int) -> int:
        return self.pick(range(low, high + 1))

    def axis(self, x: Value) -> int:
        """Choose an axis, most often the last, and count it from either end."""
        axis = self.pick({at: 3 if at == x.rank - 1 else 1 for at in reversed(range(x.rank))})
        return axis - x.rank * self.chance(30)

    def axes(self, rank: int) -> list[int]:
        """Choose at least one axis."""
        return [at for at in range(rank) if self.chance(40)] or [rank - 1]

    def extent(self, options: Mapping[int, int] = LONG, at_most: float = math.inf) -> int:
        return self.pick({extent: weight for extent, weight in options.items() if extent <= max(at_most, 1)})

    def shape(self, rank: int) -> Shape:
        """Draw a shape with at most two long axes, some of which may be dynamic."""
        extents = [1] * rank
        long = [self.pick(range(rank)[::-1]) for _ in range(2 if rank else 0)]
        for at in dict.fromkeys([*long, *range(rank)]):
            extents[at] = self.extent(LONG if at in long else SHORT, MOST_ELEMENTS / 4 / math.prod(extents))
        return self.partly_dynamic(extents, [0, *range(rank)][: 2 * rank])

    def partly_dynamic(self, extents: Sequence[int], axes: Sequence[int]) -> Shape:
        """Sometimes make one or two of these axes dynamic."""
        shape = list(extents)
        for name in "nm":
            if axes and name not in self._sizes and self.chance(25):
                at = self.pick(axes)
                shape[at] = extent = Dynamic(shape[at])
                extent.name, self._sizes[name] = name, int(extent)
            else:
                break
        return tuple(shape)

    def tensor(self, shape: Sequence[int], dtype: str, constant: Any = None) -> Value:
        """Add a parameter, or a constant that is filled with one number."""
        names = [each.name if isinstance(each, Dynamic) else each for each in shape]
        fits(None not in names and math.prod(shape) <= MOST_ELEMENTS)
        if constant is not None:
            static(*shape)
        self._inputs.append(Tensor(tuple(each for each in names if each), dtype, constant=constant))
        return Value(-len(self._inputs), tuple(shape), dtype)

    def call(
        self,
        op: str,
        arguments: Sequence[Value | list[Value]],
        result: Sequence[int] | None = None,
        of: str | None = None,
        /,
        *,
        item: int | None = None,
        terms: int = 1,
        **attributes: Any,
    ) -> Value:
        """Add an operation with a `result` of that shape and `of` that dtype, by default its first operand's.

        Each element is reduced from `terms`. An attribute that is None is left to Relax's default.
        """
        if result is None or of is None:
            first = arguments[0] if isinstance(arguments[0], Value) else arguments[0][0]
            result, of = first.shape if result is None else result, of or first.dtype
        size = math.prod(result)
        fits(min(result, default=1) > 0 and len(result) <= MOST_AXES + 1)
        fits(size <= MOST_ELEMENTS and size * terms <= MOST_WORK)
        numbers = tuple(x.number if isinstance(x, Value) else tuple(y.number for y in x) for x in arguments)
        given = {name: _plain(value) for name, value in attributes.items() if value is not None}
        self._operations.append(Operation(op, numbers, given, item))
        return Value(len(self._operations) - 1, tuple(result), of)

    def attempt(self, add: Callable[[], Value]) -> Value | None:
        """Return what `add` gives. If it is unfit, leave the graph as it was, and return None."""
        before = list(self._inputs), list(self._operations), dict(self._sizes), list(self.values)
        try:
            self.values.append(add())
        except Unfit:
            self._inputs, self._operations, self._sizes, self.values = before
            return None
        return self.values[-1]

    def graph(self) -> Graph:
        def renumbered(at: Any) -> Any:
            return (
                tuple(map(renumbered, at))
                if isinstance(at, tuple)
                else ~at
                if at < 0
                else len(self._inputs) + at
            )

        operations = (
            Operation(o.op, renumbered(o.arguments), o.attributes, o.item) for o in self._operations
        )
        used = {extent for tensor in self._inputs for extent in tensor.shape}
        return Graph(
            tuple(self._inputs), tuple(operations), {k: v for k, v in self._sizes.items() if k in used}
        )


Add = Callable[[Sketch, Value], Value]


class Move(NamedTuple):
    """A way to apply an operator to a tensor. It has a weight as a graph's first move, and a later one."""

    add: Add
    first: int
    later: int
    dtypes: Mapping[str, int] = FLOATS
    ranks: Sequence[int] = (2, 1, 2, 3, 3, 4, 5)  # one that is listed twice is drawn twice as often
    start: Callable[[Sketch, int], Shape] = Sketch.shape  # of the first input, given its rank


def _plain(value: Any) -> Any:
    if isinstance(value, Dynamic):
        fits(value.name)
        return value.name
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


@functools.lru_cache(4096)
def _position(weights: tuple[int, ...]) -> st.SearchStrategy[int]:
    return weighted(dict(enumerate(weights)))


_chance = functools.cache(sometimes)
