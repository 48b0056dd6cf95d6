"""Computing an index for all iterations of its loops at once, with NumPy."""

import ast
import functools
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from repro.compilers.tvm.evaluator.footprint import Bound, Loop, Touch, names_in
from repro.model.arrays import Array

_MOST_POINTS = 1 << 24  # in the search for the stores to an element, which must be exact
_SAMPLED_POINTS = 1 << 18  # in the search for an overrun


def _truncdiv(a: Any, b: Any) -> Any:
    return np.sign(a) * np.sign(b) * (abs(a) // abs(b))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.USub: operator.neg,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.LShift: np.left_shift,
    ast.RShift: np.right_shift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "least": np.minimum,
    "greatest": np.maximum,
    "truncdiv": _truncdiv,
    "truncmod": np.fmod,
    "bool": lambda value: value != 0,
    "wrap": lambda value, lowest, count: (value * 1 - lowest) % count + lowest,
}


class _Unknown(Exception):
    """The code depends on more than the counters, such as on memory, or its loops are too long."""


class Grids:
    """Answers questions about the indices of one translation, whose variables have these definitions."""

    def __init__(self, definitions: Mapping[str, str]) -> None:
        self._definitions = definitions
        self._names = functools.cache(self._find_names)
        self._parsed = functools.cache(lambda code: ast.parse(code, mode="eval").body)

    def used(self, loops: tuple[Loop, ...], *codes: str) -> list[Loop]:
        """Return the loops on whose counters the codes depend."""
        names = frozenset().union(*map(self._names, codes))
        return [loop for loop in loops if loop.counter in names]

    def iterations_at(self, touch: Touch, offsets: Iterable[int]) -> tuple[list[Loop], list[list[int]]]:
        """Return the loops that decide its offset, and their counters wherever that is one of `offsets`.

        Guards are ignored. If the offset cannot be computed, the answer is no loops: every iteration.
        """
        try:
            if touch.at is None:
                raise _Unknown
            axes = self._axes(touch.loops, touch.at)
            if math.prod(map(len, axes.values())) > _MOST_POINTS:
                raise _Unknown
            is_hit = np.isin(self._over(axes, touch.at), np.fromiter(offsets, np.int64))
        except _Unknown:
            return [], [[]]
        return list(axes), np.argwhere(is_hit).tolist()

    def overrun(self, bound: Bound) -> list[int] | None:
        """Return the counters of all its loops at an iteration that seems to break the bound, or None.

        Of very long loops, only both ends are searched.
        """
        (loops, guards), is_outside = (
            bound.place,
            f"{bound.subscript} < 0 or {bound.subscript} >= {bound.extent}",
        )
        try:
            own = _thinned(self._axes(loops, is_outside))
            if not (found := self._over(own, is_outside)).any():
                return None
            suspect = {it: own[it][np.unique(at)] for it, at in zip(own, np.argwhere(found).T, strict=True)}
            axes = _thinned(self._axes(loops, is_outside, *guards) | suspect)
            found = self._over(axes, is_outside)
        except _Unknown:
            return None
        for guard in guards:
            try:
                found = np.logical_and(found, self._over(axes, guard))
            except _Unknown:  # the run itself will tell
                continue
        if not found.any():
            return None
        first = dict(zip(axes, np.unravel_index(found.argmax(), found.shape), strict=True))
        return [int(axes[loop][first[loop]]) if loop in axes else 0 for loop in loops]

    def _find_names(self, code: str) -> frozenset[str]:
        own = frozenset(names_in(code))
        return own.union(*(self._names(self._definitions[it]) for it in own if it in self._definitions))

    def _axes(self, loops: tuple[Loop, ...], *codes: str) -> dict[Loop, Array]:
        """Return the values of each counter that the codes use."""
        return {it: np.arange(self._longest(it, loops[: loops.index(it)])) for it in self.used(loops, *codes)}

    def _longest(self, loop: Loop, outer: tuple[Loop, ...]) -> int:
        if loop.extent.isdigit():
            longest = int(loop.extent)
        else:
            axes = self._axes(outer, loop.extent)
            is_small = math.prod(map(len, axes.values())) <= _MOST_POINTS
            longest = int(self._over(axes, loop.extent).max(initial=0)) if is_small else _MOST_POINTS + 1
        if longest > _MOST_POINTS:
            raise _Unknown
        return longest

    def _over(self, axes: Mapping[Loop, Array], code: str) -> Array:
        """Return the code's values, with one dimension for each of `axes`."""
        values = dict(zip((loop.counter for loop in axes), np.ix_(*axes.values()), strict=True))
        try:
            with np.errstate(all="ignore"):
                result = self._value(self._parsed(code), values)
        except (SyntaxError, RecursionError, MemoryError, OverflowError):
            raise _Unknown from None
        return np.broadcast_to(result, [len(each) for each in axes.values()])

    def _value(self, node: ast.expr, values: dict[str, Any]) -> Any:
        def apply(function: Callable[..., Any] | None, *operands: ast.expr) -> Any:
            if function is None:
                raise _Unknown
            return function(*(self._value(each, values) for each in operands))

        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name() | ast.Subscript():
                name = node.id if isinstance(node, ast.Name) else ast.unparse(node)
                if name not in values:
                    if name not in self._definitions:
                        raise _Unknown
                    values[name] = self._value(self._parsed(self._definitions[name]), values)
                return values[name]
            case ast.BinOp(a, how, b) | ast.Compare(a, [how], [b]) | ast.BoolOp(how, [a, b]):
                return apply(_OPERATORS.get(type(how)), a, b)
            case ast.UnaryOp(sign, a):
                return apply(_OPERATORS.get(type(sign)), a)
            case ast.IfExp(test, then, otherwise):
                return apply(np.where, test, then, otherwise)
            case ast.Call(ast.Name(name), arguments):
                return apply(_FUNCTIONS.get(name), *arguments)
        raise _Unknown


def _thinned(axes: dict[Loop, Array]) -> dict[Loop, Array]:
    """Return the axes without the middle of the longest ones, until few enough points are left."""
    while math.prod(map(len, axes.values())) > _SAMPLED_POINTS:
        loop = max(axes, key=lambda each: len(axes[each]))
        kept = len(axes[loop]) // 4
        axes[loop] = np.concatenate([axes[loop][:kept], axes[loop][-kept - 1 :]])
    return axes
