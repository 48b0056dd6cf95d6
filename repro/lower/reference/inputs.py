"""Inputs to try on a function, from those that show the most to those that any function allows."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from repro.lower.constants import Number, Unsupported, value_at
from repro.lower.ir import REDUCTION_AXIS, Node, dtype_of, kind, subexpressions, walk
from repro.lower.reference.expressions import IndexUse
from repro.model.arrays import exact_magnitude, largest_exact, pack

Plain = dict[str, Any]
# Small enough that one missing term stays far above any rounding, and that exp() stays finite.
_LARGEST = 9
_PEAKS = 6  # in a row
_SMALL_INTEGERS = ((1, 7), (0, 1), (1, 1), (0, 0))


def telling_values(function: Node, sizes: Mapping[str, Number], dtype: str) -> Plain:
    """Whole numbers of both signs, few and small enough for the function's sums to be exact."""
    if dtype == "bool":
        return {"low": 0, "high": 1}
    largest, one_in = min(_LARGEST, largest_exact(dtype)), 1
    for accumulator, terms, factors in _sums(function, sizes):
        most, thinned = exact_magnitude(accumulator, terms, factors)
        largest, one_in = min(largest, most), max(one_in, math.ceil(thinned ** (1 / factors)))
    return {"low": 0 if dtype.startswith("u") else -largest, "high": largest, "one_in": one_in}


def float_choices(telling: Plain, row: int) -> list[Plain]:
    """Then for roots and logarithms, for what overflows or takes a fraction, and for what must exceed one.

    The last has a few peaks, which keep the sum of a long softmax in a narrow type from drowning in rounding.
    """
    return [
        telling,
        {"low": 1, "high": max(telling["high"], 2)},
        {"low": -7, "high": 7, "divisor": 8},
        {"low": 1, "high": 7, "divisor": 8},
        {"low": 2, "high": 4},
        {"low": 10, "high": 12, "one_in": max(2, row // _PEAKS)},
    ]


def integer_choices(telling: Plain, buffer: Plain, use: IndexUse | None) -> list[Plain]:
    """Any index along the axis first; then what a divisor, a shift, a length or an offset may allow."""
    small = [{"low": low, "high": high} for low, high in _SMALL_INTEGERS]
    if buffer["dtype"] == "bool":
        return [telling, *small[2:]]
    if use is None:
        return [telling, *small]
    count = max(1, min(use.extent, int(np.iinfo(buffer["dtype"]).max) + 1, 1 << 31))
    if not use.writes:
        return [{"low": 0, "high": count - 1}, *small]
    # Distinct along every axis, since two threads that write one element would race.
    places = sum(np.indices(buffer["shape"], sparse=True), np.zeros(buffer["shape"], np.int64))
    counts = count, max(1, min(count, max(buffer["shape"], default=1)))
    rows = (np.asarray(each - 1 - places % each, buffer["dtype"]) for each in counts)
    return [*({"low": 0, "high": 0, "data": pack(row)} for row in rows), *small]


def _sums(function: Node, sizes: Mapping[str, Number]) -> Iterator[tuple[str, int, int]]:
    """For each reduction: its dtype, its terms, and the factors of a term."""
    for statement, ancestors in walk(function.body):
        block = next((each for each in reversed(ancestors) if kind(each) == "SBlock"), None)
        if kind(statement) != "BufferStore" or block is None or kind(statement.value) != "Add":
            continue
        extents = [axis.dom.extent for axis in block.iter_vars if axis.iter_type == REDUCTION_AXIS]
        try:
            terms = int(math.prod(value_at(extent, sizes) for extent in extents))
        except Unsupported:
            continue
        if terms > 1:
            has_product = any(kind(node) == "Mul" for node in subexpressions(statement.value))
            yield dtype_of(statement.buffer), terms, 1 + has_product
