"""Tensors that carry a bound on their error, and the arithmetic that keeps the bound sound.

A value is the mathematical result in float64, whatever its dtype. A correct kernel's element lies within
`error` of it, in any order of summation, with or without fused or wider intermediates, and under fast math.
NaN marks an element that is undecided: it overflows, leaves a function's domain, or hangs on a rounding.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from repro.model.arrays import Array

_WHOLE = 2.0**53  # float64 holds every integer below this
_DIVISION = 6  # roundings: fast division is within 2 ulp, and a count is rounded to the dtype before it


class Undefined(Exception):
    """The inputs make the graph undefined, as an index outside its axis does."""


class Mended(Exception):
    """An input was changed to suit an operator, so the evaluation must start again."""


class Format(NamedTuple):
    """What a float type can hold."""

    rounding: float  # the largest relative error of one rounding
    underflow: float  # the largest absolute error near zero
    largest: float


@functools.cache
def format_of(dtype: str) -> Format:
    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    # Fast math flushes float32's subnormal numbers. In float64 the reference's own rounding counts too.
    underflow = float(info.smallest_subnormal) if info.nexp < 8 else 2.0**-126
    return Format(max(float(info.eps) / 2, 2.0**-50), underflow, float(info.max))


@dataclass
class Bounded:
    value: Array
    error: Array
    dtype: str
    is_free: bool = False  # an input whose values the reference may choose
    is_constant: bool = False
    is_too_long: bool = False  # a sum of exact terms that may round, and would not with smaller inputs

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def reach(self) -> Array:
        """The largest magnitude that a kernel may hold."""
        return np.asarray(np.abs(self.value) + self.error)

    def like(self, other: "Bounded | Array | float") -> "Bounded":
        """Return a number as a constant of this dtype, which may round it."""
        return other if isinstance(other, Bounded) else rounded(other, 0.0, self.dtype)

    def __add__(self, other: "Bounded | float") -> "Bounded":
        other = self.like(other)
        return rounded(self.value + other.value, self.error + other.error, self.dtype)

    def __neg__(self) -> "Bounded":
        return rounded(-self.value, self.error, self.dtype)

    def __sub__(self, other: "Bounded | float") -> "Bounded":
        other = self.like(other)
        return rounded(self.value - other.value, self.error + other.error, self.dtype)

    def __mul__(self, other: "Bounded | float") -> "Bounded":
        other = self.like(other)
        error = self.reach * other.error + self.error * np.abs(other.value)
        return rounded(self.value * other.value, error, self.dtype)

    def __truediv__(self, other: "Bounded | Array | float") -> "Bounded":
        other = self.like(other)
        quotient = self.value / other.value
        if not self.is_float:
            return rounded(np.trunc(quotient), 0.0, self.dtype)
        least = np.abs(other.value) - other.error
        error = np.where(least > 0, (self.error + np.abs(quotient) * other.error) / least, np.nan)
        return rounded(quotient, error, self.dtype, _DIVISION)


def exact(value: Any, dtype: str) -> Bounded:
    value = np.asarray(value, np.float64)
    return Bounded(value, np.zeros(value.shape), dtype)


def rounded(value: Any, error: Any, dtype: str, roundings: float = 0) -> Bounded:
    """Return an operation's result, given the error that its operands carry into it.

    With no `roundings` the operation is correctly rounded, so a result that the dtype holds gains no error.
    Unsigned integers wrap, and a signed overflow is undecided.
    """
    value, error = np.broadcast_arrays(np.asarray(value, np.float64), np.asarray(error, np.float64))
    if "float" not in dtype:
        is_known = (error == 0) & (np.abs(value) < _WHOLE)
        if dtype == "bool":
            return exact(np.where(is_known, value != 0, np.nan), dtype)
        low, high = float(np.iinfo(dtype).min), float(np.iinfo(dtype).max)
        value = value % (high + 1) if low == 0 else value
        return exact(
            np.where(is_known & (low <= value) & (value <= high) & (value < _WHOLE), value, np.nan), dtype
        )
    form, reach = format_of(dtype), np.abs(value) + error
    is_infinite = np.isinf(value) & np.isfinite(error) & (roundings == 0) & ("float8" not in dtype)
    held = value.astype("float32" if dtype == "float64" else dtype).astype(np.float64)
    is_exact = (error == 0) & (held == value) & ((reach == 0) | (reach >= form.underflow)) & (roundings == 0)
    error = np.where(is_exact, 0, error + max(roundings, 1) * (form.rounding * reach + form.underflow))
    is_known = np.abs(value) + error <= form.largest
    return Bounded(np.where(is_known | is_infinite, value, np.nan), np.where(is_known, error, 0), dtype)


def moved(move: Callable[..., Any], *operands: Bounded) -> Bounded:
    """Apply a function that only copies elements, or fills in zeros."""
    value, error = move(*(x.value for x in operands)), move(*(x.error for x in operands))
    return replace(operands[0], value=np.array(value, float), error=np.array(error, float), is_free=False)


def monotone(function: Callable[..., Any], *operands: Bounded) -> Bounded:
    """Apply an exact function that is monotone in all of its operands together, such as a maximum."""
    value = np.array(function(*(x.value for x in operands)), np.float64)
    error = np.zeros(value.shape)
    if any(x.error.any() for x in operands):
        for side in (-1, 1):
            end = function(*(x.value + side * x.error for x in operands))
            error = np.maximum(error, np.where(end == value, 0, np.abs(end - value)))
    is_known = np.isfinite(error)
    return Bounded(np.where(is_known, value, np.nan), np.where(is_known, error, 0), operands[0].dtype)


def summed(add_up: Callable[..., Any], *factors: Bounded, dtype: str | None = None) -> Bounded:
    """Apply a function that adds products, each with one element of every factor, in `dtype`.

    A sum is exact if every partial sum is. Otherwise each term may round twice, since tensor cores truncate.
    """
    dtype = dtype or factors[0].dtype
    value = add_up(*(x.value for x in factors))
    if "float" not in dtype:
        is_held = add_up(*(np.abs(x.value) for x in factors)) < _WHOLE
        return rounded(np.where(is_held, value, np.nan), 0.0, dtype)
    form, mass = format_of(dtype), add_up(*(x.reach for x in factors))
    is_carried = any(x.error.any() for x in factors)
    carried = np.abs(mass - add_up(*(np.abs(x.value) for x in factors))) if is_carried else 0.0
    grain = np.prod([_grain(x.value) for x in factors])
    is_exact = (carried == 0) & (mass * form.rounding <= grain) & (grain >= form.underflow)
    terms = add_up(*((x.reach != 0).astype(np.float64) for x in factors))
    own = np.where(is_exact, 0, (terms + 1) * (2 * form.rounding * mass + form.underflow))
    result = rounded(np.where(mass + own <= form.largest, value, np.nan), carried + own, dtype)
    result.is_too_long = not is_carried and not np.all(is_exact)
    return result


def cast(x: Bounded, dtype: str) -> Bounded:
    """Convert to `dtype`. A float that an integer type cannot hold is undecided, and an integer wraps."""
    if dtype == "bool":
        return decided(x.value != 0, (np.abs(x.value) > x.error) | (x.reach == 0), dtype)
    if "float" not in dtype:
        info = np.iinfo(dtype)
        if x.is_float:
            whole = monotone(np.trunc, x)
            return decided(
                whole.value, (whole.error == 0) & (whole.value >= info.min) & (whole.value <= info.max), dtype
            )
        wrapped = np.nan_to_num(x.value).astype(np.int64).astype(dtype)
        return decided(wrapped, ~np.isnan(x.value), dtype)
    loose = rounded(x.value, x.error, dtype)
    if x.dtype not in ("float32", "float16", "bfloat16"):  # these may round twice, by way of float32
        return loose
    nearest = monotone(lambda a: a.astype(dtype).astype(np.float64), x)
    is_sharp = (x.error == 0) & (np.abs(x.value) > 2.0**-126) & np.isfinite(loose.value)
    return Bounded(np.where(is_sharp, nearest.value, loose.value), np.where(is_sharp, 0, loose.error), dtype)


def decided(value: Any, is_known: Any, dtype: str) -> Bounded:
    """Return integers or booleans that are exact where they are known."""
    return rounded(np.where(is_known, value, np.nan), 0.0, dtype)


def prefer(x: Bounded, is_fit: Any, mend: Callable[[Array], Any]) -> None:
    """If `x` is a free input and not all of it `is_fit`, replace its values by `mend` of them."""
    if x.is_free and not np.all(is_fit):
        x.value = np.asarray(mend(x.value)).astype(x.dtype).astype(np.float64)
        raise Mended


def require(x: Bounded, is_fit: Any, mend: Callable[[Array], Any]) -> None:
    """As `prefer`, for values without which a kernel may trap."""
    prefer(x, is_fit, mend)
    if not np.all(is_fit):
        raise Undefined


def within(x: Bounded, extent: Any, least: Any = 0) -> Array:
    """Return `x` as integers, which must lie from `least` to below `extent`."""
    require(x, (x.value >= least) & (x.value < extent), lambda a: a % (extent - least) + least)
    return x.value.astype(np.int64)


def _grain(values: Array) -> float:
    """Return the largest power of two of which all the finite values are multiples."""
    fractions, exponents = np.frexp(values[np.isfinite(values) & (values != 0)])
    bits = (np.abs(fractions) * _WHOLE).astype(np.int64)
    return float(np.ldexp((bits & -bits) / _WHOLE, exponents).min(initial=2.0**64))
