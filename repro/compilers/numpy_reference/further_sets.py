"""Inputs for a named operator that show what its first, exact ones cannot."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from repro.compilers.numpy_reference.definitions import reference
from repro.model import workloads as w
from repro.model.arrays import Array, input_array, largest_exact, pack
from repro.model.kernel import Values
from repro.model.workloads.base import SumOfProducts

_MOST_PARTS = 8
_FEW_TERMS = 6
_FRACTIONS = Values(-4_194_286, 4_194_286, divisor=2_097_143)  # within 2, over a prime: all bits are used
_ROUNDINGS = 12  # beside those of a sum: the products, a division, the bias and the output


def parts_of_the_terms(values: Values, seed: int, shape: tuple[int, ...], dtype: str) -> Iterator[Values]:
    """For an input that was thinned to keep sums exact: as many others, which hold each element once."""
    if 1 < values.one_in <= _MOST_PARTS:
        dense = input_array(seed, 0, shape, dtype, values.low, values.high)
        part = input_array(seed + 1, 0, shape, "int32", 0, values.one_in - 1)
        yield from (
            Values(0, 0, data=pack(np.where(part == at, dense, 0).astype(dtype)))
            for at in range(values.one_in)
        )


def whole_range(op: w.Named, first: list[Values]) -> list[Values] | None:
    """Every int8, of both signs. None for another type, or if a sum could overflow."""
    if getattr(op, "dtype", None) != "int8" or op.terms >= 1 << 16:
        return None
    return [Values(-128, 127)] * min(len(first), 2) + first[2:]


def fractions(op: w.Named, count: int) -> list[Values] | None:
    """For pools and plain sums of products. Most terms are zero, or the sum's error would hide much."""
    if (
        isinstance(op, w.WinogradConv2d)
        or not isinstance(op, SumOfProducts | w.Pooling)
        or "int" in op.output_dtype
    ):
        return None
    is_sum = getattr(op, "kind", None) != "max"
    return [
        replace(_FRACTIONS, one_in=max(op.terms // _FEW_TERMS, 1) if is_sum else 1),
        *[_FRACTIONS] * (count - 1),
    ]


def slack_of_fractions(op: w.Named, inputs: list[Array]) -> Array | None:
    """A term that is not zero may cost two roundings of the whole mass, since tensor cores truncate."""
    if getattr(op, "kind", None) == "max":
        return None
    mass = reference(op, [np.abs(each) for each in inputs])
    # Of terms that are each there by chance, more than this many are never met.
    terms = min(op.terms, 8 * _FEW_TERMS)
    # Below this, float16 rounds by as much as there.
    smallest = 2.0**-14 if op.output_dtype == "float16" else 0.0
    return np.asarray((2 * terms + _ROUNDINGS) * (mass + smallest) / largest_exact(op.output_dtype))
