"""Input values for a buffer of floats. Each distribution exposes miscompiles that the others hide."""

import math

import ml_dtypes
import numpy as np

from repro.compilers.tvm.reference.parameters import Content, Parameter
from repro.model.arrays import Array, largest_exact

# Small enough that one missing term stays far above any rounding, and that exp() stays finite.
_LARGEST = 9
_STEPS = 2_097_143  # a prime denominator, so that no dtype holds the fractions exactly
_WIDEST = 40  # as a power of two. A product of three such numbers is still a float32
_PEAKS = 6  # in each row
PEAK = {"low": 10, "high": 12}
_HALVES = (0, 0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2.5, -2.5)


def _is_positive(parameter: Parameter) -> bool:
    """Whether it must be positive, as a variance must. What is summed before a root is usually squared."""
    return parameter.use.is_under_root and not parameter.use.is_summed


def whole_numbers(parameter: Parameter, largest: int = _LARGEST) -> dict[str, int]:
    """Return a range of integers, none of them zero, in which the product of any two is exact."""
    largest = min(largest, math.isqrt(largest_exact(parameter.dtype)))
    if _is_positive(parameter):
        return {"low": 1, "high": max(largest, 2)}
    return {"low": -largest, "high": largest}


def first_choices(parameter: Parameter) -> list[Content]:
    """Return the distributions to try for the first input set, in order.

    After whole numbers come positive ones (for roots), fractions (against overflow), numbers above one, and a
    few peaks among zeros, which keep a long softmax in a narrow type from drowning in rounding error.
    """
    whole = whole_numbers(parameter)
    return [
        whole,
        {"low": 1, "high": max(whole["high"], 2)},
        {"low": -7, "high": 7, "divisor": 8},
        {"low": 1, "high": 7, "divisor": 8},
        {"low": 2, "high": 4},
        PEAK | {"one_in": max(2, max(parameter.shape, default=1) // _PEAKS)},
    ]


def fractions(parameter: Parameter, low: float, high: float) -> dict[str, int]:
    """Return a distribution between the bounds that uses all mantissa bits, scaled to fit the dtype."""
    scale = min(1.0, _highest(parameter) / 2 / max(abs(low), abs(high)))
    low, high = low * scale, high * scale
    if _is_positive(parameter):
        low, high = max(low, max(abs(low), high) / 64), max(abs(low), high)
    divisor = min(int(_STEPS * 2 / max(abs(low), abs(high))) | 1, (1 << 31) - 1)
    return {"low": math.floor(low * divisor), "high": math.ceil(high * divisor), "divisor": divisor}


def edges(parameter: Parameter, draw: int) -> Array:
    """Return values full of ties: zeros, halves, and those at and next to constants it is compared with."""
    pool, step = list(map(float, _HALVES)), 2 / largest_exact(parameter.dtype)
    for constant in sorted(parameter.use.constants):
        if constant and abs(constant) < _highest(parameter) / 2:
            pool += [constant, constant, constant * (1 - step), constant * (1 + step), constant * 1.5]
    return parameter.one_of(np.array(pool), draw)


def of_every_size(parameter: Parameter, draw: int) -> Array:
    """Return values with uniform exponents, so that some cross a threshold however they are scaled."""
    widest = min(_WIDEST, int(math.log2(_highest(parameter))) - 1)
    values = parameter.random(-_STEPS, _STEPS, 2 * draw) / _STEPS
    values = np.ldexp(values, parameter.random(-widest, widest, 2 * draw + 1))
    return np.asarray(np.abs(values) if _is_positive(parameter) else values)


def ascending(parameter: Parameter) -> Array:
    """Return values that ascend along every axis, spread out at the ends so that the extremes are unique."""
    even = parameter.random(0 if _is_positive(parameter) else -_STEPS, _STEPS) / _STEPS
    values = even / (1.25 - np.abs(even))
    for axis in reversed(range(values.ndim)):
        values = np.sort(values, axis)
    return np.asarray(values)


def _highest(parameter: Parameter) -> float:
    return float(ml_dtypes.finfo(parameter.dtype).max)  # type: ignore[no-untyped-call]
