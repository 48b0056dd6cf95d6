"""Choosing values for a function's sizes and scalars: those of its calls, and guesses at its edge cases."""

import bisect
import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence

from repro.compilers.tvm.capture.calls import Call, bounds_of
from repro.compilers.tvm.ir.constants import Number, Unsupported, value_at
from repro.compilers.tvm.ir.launches import exceeded_launch_limit
from repro.compilers.tvm.ir.layout import as_a_view
from repro.compilers.tvm.ir.nodes import (
    Node,
    buffers_of,
    dtype_of,
    extent_of,
    kind,
    launched_axis,
    subexpressions,
    variables_in,
    walk,
)
from repro.compilers.tvm.ir.uses import Uses
from repro.compilers.tvm.lowering.functions import size_variables
from repro.compilers.tvm.messages.capture import Trial, usual_among

Sizes = dict[str, Number]
_PRIMES = (7, 5, 11, 3, 13)
_FEW_RUNS, _MANY_ROWS = 4, 37  # so that each run of a ragged array is long
_FARTHEST_EDGE = 4096
_EDGES = 3
_FARTHEST_LIMIT = 65_536
_FRACTIONS = (1.5, 2.75, 0.375, 1.25, 0.625, 3.5)  # exact in every float type, and neither neutral nor whole
_MOST_OF_TYPE = {"bool": 1, "int8": 127, "uint8": 255, "int16": 32_767, "uint16": 65_535}


def sizes_to_try(function: Node, calls: Sequence[Call], by_tvm: bool) -> list[Trial]:
    """Return the trials of a scheduled function. With no calls, all its variables are free to guess.

    `by_tvm` says that TVM wrote the function.
    """
    buffers = buffers_of(function)
    trials = [Trial({})]
    if size_variables(function):
        uses, found = Uses(function), dict[str, Trial]()
        for call in calls or [Call()]:
            for trial in _SizeGuesser(function, uses, call, by_tvm).trials():
                found.setdefault(str(sorted(trial.sizes.items())), trial)
        trials = list(found.values()) or trials
    if calls:  # Relax passes whole tensors. Any other caller may pass a view, where the function takes one
        return trials
    usual = usual_among(trials)
    with contextlib.suppress(Unsupported):
        if view := {name: n for buffer in buffers for name, n in as_a_view(buffer, usual.sizes).items()}:
            return [*trials, Trial(usual.sizes | view, usual.is_guess)]
    return trials


class _SizeGuesser:
    """Guesses the variables that one call leaves open: the model's, and the function's that it omits."""

    def __init__(self, function: Node, uses: Uses, call: Call, by_tvm: bool) -> None:
        self._function, self._uses, self._by_tvm = function, uses, by_tvm
        self._own = own = size_variables(function)
        self._given = {name: it for name, it in call.given.items() if name in own and _is_arithmetic(it)}
        self._open = {name: variable for name, variable in own.items() if name not in self._given}
        for value in self._given.values():
            self._open |= {str(node.name): node for node in variables_in(value)}
        self._least = call.least | bounds_of(function, "lower")
        self._most = call.most | bounds_of(function, "upper")
        self._buffers = buffers_of(function)
        in_shapes = {name for each in self._buffers for extent in each.shape for name in _names_in(extent)}
        self._floats = [name for name, variable in self._open.items() if "float" in dtype_of(variable)]
        self._scalars = [name for name in own if name not in (*in_shapes, *self._given, *self._floats)]
        self._extents = [name for name in self._open if name not in (*self._scalars, *self._floats)]
        # Such a scalar may be a count, like the extents, or an index. Others are only computed with.
        self._steering = [name for name in self._scalars if self._steers(name)]
        self._indices = [name for name in self._steering if uses.of[name].is_whole_index]
        self._flags = {n: self._around_constants(n) for n in self._scalars if n not in self._steering}

    def trials(self) -> Iterator[Trial]:
        """Yield trials where all extents are 1, a prime, and each side of every tile's edge, and then differ.

        Last comes the least size at which a launch passes a limit of CUDA's.
        """
        edges = sorted(set(self._edges()))[:_EDGES]
        alike = sorted({1, _PRIMES[0], *(edge + step for edge in edges for step in (-1, 0, 1))})
        rows = [(self._alike(size, count), bool(self._steering)) for size in alike for count in (size, 1)]
        rows.append((self._alike(_PRIMES[0], 0), bool(self._steering)))
        differing: Sizes = dict(zip(self._extents + self._steering, itertools.cycle(_PRIMES)))
        rows.append((differing, len(differing) > 1 and not self._given))
        if runs := self._counts_of_runs():
            rows.append((self._alike(_MANY_ROWS, _FEW_RUNS) | dict.fromkeys(runs, _FEW_RUNS), True))
        rows = list({str(row): (row, is_guess) for row, is_guess in reversed(rows)}.values())
        rows.sort(key=lambda pair: (pair[1], sum(pair[0].values())))
        most_flags = max(map(len, self._flags.values()), default=1)
        rows += [rows[min(1, len(rows) - 1)]] * (most_flags - len(rows) + 1) * (most_flags > 1)
        for number, (row, is_guess) in enumerate([*rows, *self._past_a_limit()]):
            with contextlib.suppress(Unsupported):
                sizes = self._resolved(row, number)
                fitted = self._fitted(sizes)
                extents = {row[name] for name in self._extents}
                common = int(extents.pop()) if len(extents) == 1 else None
                if not self._by_tvm:
                    yield Trial(sizes, is_guess, common)
                if self._by_tvm or (number == 1 % len(rows)):
                    yield Trial(fitted, is_guess, common)

    def _alike(self, size: int, count: int) -> Sizes:
        """Give all extents one size and all counts another. Each index gets its own value below the count."""
        indices = self._indices
        counts = {
            name: max(count - 1 - indices.index(name), 0) if name in indices else count
            for name in self._steering
        }
        return {**dict.fromkeys(self._extents, size), **counts}

    def _resolved(self, row: Sizes, number: int = 0) -> Sizes:
        """Turn a row of guesses into the function's own sizes, within their bounds. `number` picks flags."""
        chosen = dict(zip(self._floats, itertools.cycle(_FRACTIONS))) | row
        for at, (name, values) in enumerate(self._flags.items()):
            is_compared = self._uses.of[name].constants
            chosen[name] = values[(number >> at) % len(values)] if is_compared else values[0] + 2 * at
        for name in self._open.keys() - self._floats:
            chosen[name] = max(self._least.get(name, 0), min(chosen[name], self._highest(name)))
        sizes = {
            name: value_at(self._given[name], chosen) if name in self._given else chosen[name]
            for name in self._own
        }
        for name in self._indices:
            sizes[name] = min(sizes[name], (self._uses.of[name].bound(sizes) or math.inf) - 1)
        return sizes

    def _fitted(self, sizes: Sizes) -> Sizes:
        """Raise extents to fit the accesses that do not adapt to them, as in TVM's calls of its functions."""
        fitted = dict(sizes)
        for name in (name for name in self._extents if name in self._own and name not in self._given):
            if (needed := self._uses.least_extent(name, fitted)) is not None:
                fitted[name] = max(needed, fitted[name]) if name in self._uses.mentioned else needed
        return fitted

    def _highest(self, name: str) -> int:
        return self._most.get(name, _MOST_OF_TYPE.get(dtype_of(self._open[name]), _FARTHEST_LIMIT))

    def _steers(self, name: str) -> bool:
        return self._uses.of[name].steers or self._uses.of[name].meets_positions

    def _around_constants(self, name: str) -> list[int]:
        """Return values for a flag: each constant that it is compared with, and both neighbours."""
        constants = sorted(map(int, self._uses.of[name].constants))[:_EDGES]
        values = {value for each in constants for value in (each, each - 1, each + 1) if value >= 0}
        return sorted(values)[:4] or [3]

    def _counts_of_runs(self) -> set[str]:
        offsets = (each for at, each in enumerate(self._buffers) if self._uses.of[at].is_offsets)
        ragged = (each for each in offsets if "int" in dtype_of(each))
        return {name for buffer in ragged for name in _names_in(buffer.shape[-1]) if name in self._extents}

    def _edges(self) -> Iterator[int]:
        """Yield, for each loop over tiles, the largest size that needs no more tiles than size 1 does."""
        for extent in filter(_names_in, _counts_in(self._function)):

            def count(size: int, extent: Node = extent) -> Number:
                return value_at(extent, self._resolved(self._alike(size, size)))

            with contextlib.suppress(Unsupported):
                edge = bisect.bisect_right(range(1, _FARTHEST_EDGE + 2), max(count(1), 1), key=count)
                if 1 < edge <= _FARTHEST_EDGE:
                    yield edge

    def _past_a_limit(self) -> Iterator[tuple[Sizes, bool]]:
        """Yield the least sizes that pass a launch limit: one variable grows, or else all grow together."""
        growing = self._extents + self._steering
        for names in [*([name] for name in growing), growing]:

            def row(size: int, names: list[str] = names) -> Sizes:
                return dict.fromkeys(growing, 1) | dict.fromkeys(names, size)

            def is_past(size: int) -> bool:
                return (
                    exceeded_launch_limit(self._function, self._fitted(self._resolved(row(size)))) is not None
                )

            with contextlib.suppress(Unsupported):
                if is_past(_FARTHEST_LIMIT):
                    yield row(1 + bisect.bisect_left(range(1, _FARTHEST_LIMIT), True, key=is_past)), False
                    return


def _counts_in(function: Node) -> Iterator[Node]:
    """Yield the extent of each loop, and each quotient in the condition of a `while`."""
    for statement, _ in walk(function.body):
        if kind(statement) == "For" or launched_axis(statement):
            yield extent_of(statement)
        elif kind(statement) == "While":
            yield from (node for node in subexpressions(statement.condition) if kind(node) == "FloorDiv")


def _names_in(expression: Node) -> list[str]:
    return [str(node.name) for node in variables_in(expression)]


def _is_arithmetic(value: Node) -> bool:
    with contextlib.suppress(Unsupported):
        value_at(value, dict.fromkeys(_names_in(value), _PRIMES[0]))
        return True
    return False
