"""Relax's elementwise operators. The errors allowed for a function are CUDA's under fast math."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from repro.compilers.numpy_reference.graphs.bounded import (
    Bounded,
    cast,
    decided,
    format_of,
    monotone,
    moved,
    prefer,
    require,
    rounded,
    within,
)
from repro.model.arrays import Array
from repro.model.kernel import ITEM_BYTES

Unary = Callable[[Bounded], Bounded]
Binary = Callable[[Bounded, Bounded], Bounded]

_FAST_TANH = 2.0**-10  # the hardware's tanh has this relative error even in float32


def _roundings(x: Bounded) -> int:
    """Return a library function's error. A narrow type's is computed in float32, and then rounded."""
    return 16 if ITEM_BYTES[x.dtype] >= 4 else 4


def smooth(function: Callable[[Array], Any], x: Bounded, absolute: float = 0) -> Bounded:
    """Apply a monotone library function, which may also be off by `absolute` roundings of 1.

    The argument counts as rounded too, because fast functions scale it first.
    """
    result = monotone(function, rounded(x.value, x.error, x.dtype, 2))
    return rounded(
        result.value, result.error + absolute * format_of(x.dtype).rounding, x.dtype, _roundings(x)
    )


def exp(x: Bounded) -> Bounded:
    return smooth(np.exp, monotone(lambda a: np.maximum(a, -1000), x))  # so that minus infinity gives 0


def log(x: Bounded) -> Bounded:
    return smooth(np.log, _positive(x), _roundings(x))


def sqrt(x: Bounded) -> Bounded:
    return smooth(np.sqrt, _positive(x))


def absolute(x: Bounded) -> Bounded:
    return rounded(np.abs(x.value), x.error, x.dtype)


def where(condition: Bounded, x: Bounded, y: Bounded) -> Bounded:
    chosen = moved(lambda a, b: np.where(condition.value != 0, a, b), x, y)
    return Bounded(np.where(np.isnan(condition.value), np.nan, chosen.value), chosen.error, x.dtype)


def along(vector: Bounded, axis: int, rank: int) -> Bounded:
    """Return a vector, or a single number, shaped to broadcast along `axis`."""
    return moved(
        lambda a: a.reshape(-1, *[1] * (rank - 1 - axis % rank)) if a.size > 1 else a.reshape(()), vector
    )


def _positive(x: Bounded) -> Bounded:
    prefer(x, x.value > 0, lambda a: np.abs(a) + (a == 0))
    return x


def _inverse(function: Callable[[Array], Any]) -> Unary:
    """Return a function that is defined between -1 and 1."""

    def apply(x: Bounded) -> Bounded:
        prefer(x, np.abs(x.value) < 1, lambda a: np.clip(a / (1 + np.abs(a)), -0.875, 0.875))
        return smooth(function, x, _roundings(x))

    return apply


def _acosh(x: Bounded) -> Bounded:
    prefer(x, x.value > 1, lambda a: np.abs(a) + 1.5)
    return smooth(np.arccosh, x, _roundings(x))


def _wave(function: Callable[[Array], Any]) -> Unary:
    def apply(x: Bounded) -> Bounded:
        own = _roundings(x) * format_of(x.dtype).rounding * (1 + x.reach * (ITEM_BYTES[x.dtype] >= 4))
        return rounded(function(x.value), x.error + own, x.dtype, 1)

    return apply


def _tanh(x: Bounded) -> Bounded:
    result = smooth(np.tanh, x, _roundings(x))
    return rounded(result.value, result.error + _FAST_TANH * (x.dtype != "float64") * result.reach, x.dtype)


def _sigmoid(x: Bounded) -> Bounded:
    result = smooth(lambda a: 1 / (1 + np.exp(-a)), x)
    # Where the exponential overflows, the result is 0.
    return rounded(result.value, result.error + 2 / min(format_of(x.dtype).largest, 2.0**126), x.dtype, 8)


def _erf(x: Bounded) -> Bounded:
    return smooth(np.vectorize(math.erf, otypes=[float]), x)


def _softplus(x: Bounded, beta: float = 1.0, threshold: float = 20.0) -> Bounded:
    scaled = x * beta
    curve = smooth(lambda a: np.logaddexp(a, 0), scaled, 2 * _roundings(x)) / beta
    return where(comparison(operator.gt)(scaled, x.like(threshold)), x, curve)


def _log_add_exp(x: Bounded, y: Bounded) -> Bounded:
    result = monotone(np.logaddexp, *(rounded(each.value, each.error, x.dtype, 2) for each in (x, y)))
    own = 3 * _roundings(x) * format_of(x.dtype).rounding
    return rounded(result.value, result.error + own, x.dtype, _roundings(x))


def _power(x: Bounded, y: Bounded) -> Bounded:
    """A negative base is compared only under an exponent that is one whole constant."""
    is_whole = (y.value % 1 == 0) & (y.is_constant and y.shape == ())
    prefer(x, is_whole | (x.value > 0), lambda a: np.abs(a) + (a == 0))
    size = exp(log(absolute(x)) * y)
    sign = np.where(x.value > 0, 1, np.where(is_whole, 1 - 2 * (y.value % 2), np.nan))
    return rounded(sign * size.value, size.error, x.dtype)


def _atan2(y: Bounded, x: Bounded) -> Bounded:
    off = x.error + y.error
    distance = np.hypot(x.value, y.value) - off
    is_off_the_cut = (np.abs(y.value) > y.error) | (x.value > x.error)
    error = np.where(is_off_the_cut & (distance > 0), 2 * off / distance, np.nan)
    return rounded(np.arctan2(y.value, x.value), error, x.dtype, _roundings(x))


def _leaky(x: Bounded, slope: Bounded | float) -> Bounded:
    return _relu(x) + monotone(lambda a: np.minimum(a, 0), x) * slope


def _relu(x: Bounded) -> Bounded:
    return monotone(lambda a: np.maximum(a, 0), x)


def _selu(x: Bounded) -> Bounded:
    below = exp(monotone(lambda a: np.minimum(a, 0), x)) - 1
    return (_relu(x) + below * 1.6732632423543772) * 1.0507009873554805


def _gelu_tanh(x: Bounded) -> Bounded:
    return x * 0.5 * (_tanh(x * math.sqrt(2 / math.pi) * (x * x * 0.044715 + 1)) + 1)


def _divide(x: Bounded, y: Bounded) -> Bounded:
    (prefer if y.is_float else require)(y, np.abs(y.value) > 0, lambda a: a + (a == 0))
    quotient = x / y
    if not x.is_float and np.any((y.value == -1) & ~(x.value > np.iinfo(x.dtype).min)):
        require(y, False, lambda a: np.where(a == -1, -2, a))  # the lowest integer over -1 traps
    return quotient


def _floor_divide(x: Bounded, y: Bounded) -> Bounded:
    quotient = _divide(x, y)
    return monotone(np.floor, quotient) if x.is_float else rounded(x.value // y.value, 0.0, x.dtype)


def _remainder(whole: Callable[[Array], Any], of_integers: np.ufunc) -> Binary:
    def apply(x: Bounded, y: Bounded) -> Bounded:
        quotient = _divide(x, y)
        if x.is_float:
            return x - monotone(whole, quotient) * y
        return rounded(of_integers(x.value, y.value), 0.0, x.dtype)

    return apply


def comparison(compare: Callable[[Array, Array], Any]) -> Binary:
    def apply(x: Bounded, y: Bounded) -> Bounded:
        off = x.error + y.error
        is_known = (np.abs(x.value - y.value) > off) | ((x.value == y.value) & (off == 0))
        return decided(compare(x.value, y.value), is_known, "bool")

    return apply


def _of_bits(combine: Callable[..., Any]) -> Callable[..., Bounded]:
    def apply(*operands: Bounded) -> Bounded:
        dtype = operands[0].dtype
        bits = combine(*(np.nan_to_num(x.value).astype(dtype) for x in operands))
        return decided(bits, ~np.isnan(sum(x.value for x in operands)), dtype)

    return apply


def _shift(direction: int) -> Binary:
    def apply(x: Bounded, y: Bounded) -> Bounded:
        by = within(y, 8 * ITEM_BYTES[x.dtype] - 1)
        return rounded(np.floor(x.value * 2.0 ** (direction * by)), 0.0, x.dtype)

    return apply


def _test(holds: np.ufunc) -> Unary:
    return lambda x: decided(holds(x.value), ~np.isnan(x.value), "bool")


def _stepped(function: Callable[[Array], Any]) -> Unary:
    return lambda x: monotone(function, x)


def _quantize(x: Bounded, scale: Bounded, zero: Bounded, axis: int = -1, out_dtype: str = "int8") -> Bounded:
    rank = len(x.shape)
    scaled = x / along(_positive(scale), axis, rank)
    if "float" in out_dtype:
        low, high = -format_of(out_dtype).largest, format_of(out_dtype).largest
    else:
        low, high, scaled = np.iinfo(out_dtype).min, np.iinfo(out_dtype).max, monotone(np.rint, scaled)
    shifted = scaled + cast(along(zero, axis, rank), x.dtype)
    return cast(monotone(lambda a: np.clip(a, low, high), shifted), out_dtype)


def _dequantize(
    x: Bounded, scale: Bounded, zero: Bounded, axis: int = -1, out_dtype: str = "float32"
) -> Bounded:
    scale, zero = (cast(along(each, axis, len(x.shape)), "float32") for each in (_positive(scale), zero))
    return cast((cast(x, "float32") - zero) * scale, out_dtype)


_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_LOGICAL = ("and", "or", "xor", "not")
OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": _divide,
    "floor_divide": _floor_divide,
    "mod": _remainder(np.trunc, np.fmod),
    "floor_mod": _remainder(np.floor, np.mod),
    "power": _power,
    "atan2": _atan2,
    "log_add_exp": _log_add_exp,
    "maximum": lambda x, y: monotone(np.maximum, x, y),
    "minimum": lambda x, y: monotone(np.minimum, x, y),
    "left_shift": _shift(1),
    "right_shift": _shift(-1),
    **{name: comparison(getattr(np, name)) for name in _COMPARISONS},
    **{
        f"{kind}_{name}": _of_bits(getattr(np, f"{kind}_{name}"))
        for kind in ("bitwise", "logical")
        for name in _LOGICAL
    },
    **{name: _test(getattr(np, name)) for name in ("isnan", "isinf", "isfinite")},
    **{name: _stepped(getattr(np, name)) for name in ("floor", "ceil", "trunc", "round", "sign")},
    "abs": absolute,
    "negative": operator.neg,
    "square": lambda x: x * x,
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "rsqrt": lambda x: x.like(1) / sqrt(x),
    "sin": _wave(np.sin),
    "cos": _wave(np.cos),
    "tan": lambda x: _wave(np.sin)(x) / _wave(np.cos)(x),
    "asin": _inverse(np.arcsin),
    "acos": _inverse(np.arccos),
    "atanh": _inverse(np.arctanh),
    "acosh": _acosh,
    "atan": lambda x: smooth(np.arctan, x),
    "asinh": lambda x: smooth(np.arcsinh, x, _roundings(x)),
    "sinh": lambda x: smooth(np.sinh, x, _roundings(x)),
    "cosh": lambda x: smooth(np.cosh, absolute(x)),
    "tanh": _tanh,
    "erf": _erf,
    "sigmoid": _sigmoid,
    "clip": lambda x, min, max: monotone(
        lambda a, low, high: np.clip(a, low, high), x, x.like(min), x.like(max)
    ),
    "where": where,
    "astype": cast,
    "quantize": _quantize,
    "dequantize": _dequantize,
    "nn.relu": _relu,
    "nn.leakyrelu": lambda x, alpha=0.01: _leaky(x, alpha),
    "nn.prelu": lambda x, alpha, axis=1: _leaky(x, along(alpha, axis, len(x.shape))),
    "nn.gelu": lambda x: x * (_erf(x * math.sqrt(0.5)) * 0.5 + 0.5),
    "nn.gelu_tanh": _gelu_tanh,
    "nn.selu": _selu,
    "nn.silu": lambda x: x * _sigmoid(x),
    "nn.softplus": _softplus,
    "nn.dropout": lambda x, rate=0.5: (moved(np.copy, x),),  # in inference; its mask has no stated meaning
}
