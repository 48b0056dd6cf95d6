"""Relax's sums, products, norms, losses, scans and sorts."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from repro.compilers.numpy_reference.graphs.bounded import (
    Bounded,
    cast,
    decided,
    exact,
    format_of,
    monotone,
    moved,
    prefer,
    require,
    rounded,
    summed,
    within,
)
from repro.compilers.numpy_reference.graphs.elementwise import along, exp, log, sqrt
from repro.model.arrays import Array

Axes = int | Sequence[int] | None


def _axes(x: Bounded, axis: Axes) -> tuple[int, ...]:
    rank = len(x.shape)
    return tuple(range(rank)) if axis is None else tuple(int(at) % rank for at in np.atleast_1d(axis))


def _sum(x: Bounded, axis: Axes = None, keepdims: bool = False) -> Bounded:
    return summed(lambda a: a.sum(_axes(x, axis), keepdims=keepdims), x)


def _mean(x: Bounded, axis: Axes = None, keepdims: bool = False) -> Bounded:
    return _sum(x, axis, keepdims) / math.prod(x.shape[at] for at in _axes(x, axis))


def _variance(x: Bounded, axis: Axes = None, keepdims: bool = False) -> Bounded:
    centred = x - _mean(x, axis, True)
    return _mean(centred * centred, axis, keepdims)


def _extreme(pick: Callable[..., Any]) -> Callable[..., Bounded]:
    """An infinite result is undecided, because TVM starts from the type's furthest finite number."""

    def apply(x: Bounded, axis: Axes = None, keepdims: bool = False) -> Bounded:
        result = monotone(lambda a: pick(a, _axes(x, axis), keepdims=keepdims), x)
        return Bounded(np.where(np.isinf(result.value), np.nan, result.value), result.error, x.dtype)

    return apply


def _multiplied(multiply: Callable[[Array], Any], x: Bounded) -> Bounded:
    """Apply a function that multiplies elements. It is undecided if some order of them leaves the dtype."""
    prefer(x, np.abs(x.value) <= 2, lambda a: np.where(a % 8 == 1, 2, np.sign(a)))
    value, most = multiply(x.value), multiply(np.maximum(x.reach, 1))
    if not x.is_float:
        return decided(value, most < 2.0**53, x.dtype)
    form, size = format_of(x.dtype), multiply(x.reach)
    least = multiply(np.where(x.value == 0, 1, np.minimum(np.abs(x.value), 1)))
    is_rounded = (x.error > 0) | ~np.isin(np.abs(np.frexp(x.value)[0]), (0, 0.5))
    own = size * (multiply(1 + 2 * form.rounding * is_rounded) - 1)
    is_held = (2 * most < form.largest) & (least * form.rounding > form.underflow)
    return rounded(np.where(is_held, value, np.nan), np.abs(size - np.abs(value)) + own, x.dtype)


def _scan(combine: np.ufunc) -> Callable[..., Bounded]:
    def apply(
        x: Bounded, axis: int | None = None, dtype: str | None = None, exclusive: bool = False
    ) -> Bounded:
        def scan(a: Array) -> Array:
            lines = np.moveaxis(a, axis, 0) if axis is not None else a.ravel()
            if exclusive:
                lines = np.concatenate([np.full_like(lines[:1], combine.identity), lines[:-1]])
            return np.moveaxis(combine.accumulate(lines), 0, axis or 0)

        x = x if dtype in (None, x.dtype) else cast(x, dtype or x.dtype)
        return summed(scan, x) if combine is np.add else _multiplied(scan, x)

    return apply


def _sorted(x: Bounded, axis: int, descending: bool = False, dtype: str = "int64") -> tuple[Bounded, Bounded]:
    """Return the sorted values and where they came from. The place of a tie is undecided."""
    sign = -1 if descending else 1
    is_spoilt = np.isnan(x.value).any(axis, keepdims=True)
    values = monotone(lambda a: np.where(is_spoilt, np.nan, sign * np.sort(sign * a, axis)), x)
    gaps = np.abs(np.diff(np.moveaxis(values.value, axis, -1), prepend=-np.inf * sign, append=np.inf * sign))
    nearest = np.moveaxis(np.minimum(gaps[..., 1:], gaps[..., :-1]), -1, axis)
    is_alone = nearest > 2 * x.error.max(axis, keepdims=True)
    return values, decided(np.argsort(sign * x.value, axis), is_alone, dtype)


def _topk(
    x: Bounded, k: int = 1, axis: int = -1, ret_type: str = "both", largest: bool = True, dtype: str = "int32"
) -> Any:
    values, places = (
        moved(lambda a: a.take(range(k), axis), each) for each in _sorted(x, axis, largest, dtype)
    )
    return {"both": (values, places), "values": values, "indices": places}[ret_type]


def _ranked(x: Bounded, axis: int | None, keepdims: bool, descending: bool, middle: bool) -> list[Bounded]:
    """Return the first or the lower middle element in sorted order, and its place."""
    lines = moved(np.ravel, x) if axis is None else x
    at = (lines.shape[axis or 0] - 1) // 2 if middle else 0
    kept = _axes(x, axis) if keepdims else ()
    return [
        moved(lambda a: np.expand_dims(a.take(at, axis or 0), kept), each)
        for each in _sorted(lines, axis or 0, descending)
    ]


def _median(x: Bounded, axis: Axes = None, keepdims: bool = False) -> Any:
    found = _ranked(x, None if axis is None else _axes(x, axis)[0], keepdims, False, True)
    return found[0] if axis is None else found


def _bucketize(x: Bounded, boundaries: Bounded, out_int32: bool = False, right: bool = False) -> Bounded:
    require(boundaries, np.diff(boundaries.value) >= 0, np.sort)
    off = x.error + boundaries.error.max()
    low, high = (
        np.searchsorted(boundaries.value, x.value + by * off, "right" if right else "left") for by in (-1, 1)
    )
    return decided(low, (low == high) & ~np.isnan(x.value), "int32" if out_int32 else "int64")


def _collapse(x: Bounded, shape: Sequence[int]) -> Bounded:
    full = [1] * (len(x.shape) - len(shape)) + list(shape)
    return moved(lambda a: a.reshape(shape), _sum(x, [at for at, extent in enumerate(full) if extent == 1]))


def _shifted(x: Bounded, axis: int) -> Bounded:
    """Subtract the maximum. A softmax does not depend on what is subtracted, so its error does not count."""
    top = x.value.max(axis, keepdims=True)
    off = x.error.max(axis, keepdims=True)
    return rounded(x.value - top, x.error + 2 * format_of(x.dtype).rounding * off, x.dtype)


def softmax(x: Bounded, axis: int = -1) -> Bounded:
    powers = exp(_shifted(x, axis))
    return powers / _sum(powers, axis, True)


def _log_softmax(x: Bounded, axis: int = -1) -> Bounded:
    shifted = _shifted(x, axis)
    return shifted - log(_sum(exp(shifted), axis, True))


def _attention(
    query: Bounded,
    key: Bounded,
    value: Bounded,
    bias: Bounded | None = None,
    scale: float | None = None,
    causal_mask: str | None = None,
) -> Bounded:
    scores = summed(lambda q, k: np.einsum("bshd,bthd->bhst", q, k), query, key)
    scores = scores / sqrt(scores.like(query.shape[-1])) if scale is None else scores * scale
    scores = scores if bias is None else scores + bias
    if causal_mask is not None:
        rows, columns = scores.shape[-2:]
        is_seen = np.tri(rows, columns, columns - rows if causal_mask == "BottomRight" else 0, bool)
        scores = scores + exact(np.where(is_seen, 0, -np.inf), scores.dtype)
    return summed(lambda p, v: np.einsum("bhst,bthd->bshd", p, v), softmax(scores), value)


def _standardised(x: Bounded, axes: Axes, epsilon: float) -> Bounded:
    """The bound also holds for a variance that is taken as the mean square less the squared mean."""
    mean = _mean(x, axes, True)
    spread, direct = _mean(x * x, axes, True) - mean * mean, _variance(x, axes, True)
    spread = rounded(direct.value + 0 * spread.value, np.maximum(spread.error, direct.error), x.dtype)
    return (x - mean) / sqrt(spread + epsilon)


def _affine(x: Bounded, gamma: Bounded, beta: Bounded, center: bool, scale: bool) -> Bounded:
    scaled = x * gamma if scale else x
    return scaled + beta if center else scaled


def _over(weights: Bounded, x: Bounded, axes: Axes) -> Bounded:
    """Return weights that have the extents of `axes`, which ascend, shaped to broadcast over `x`."""
    shape = [extent if at in _axes(x, axes) else 1 for at, extent in enumerate(x.shape)]
    return moved(lambda a: a.reshape(shape), weights)


def _layer_norm(
    x: Bounded,
    gamma: Bounded,
    beta: Bounded,
    axes: Axes,
    epsilon: float = 1e-5,
    center: bool = True,
    scale: bool = True,
) -> Bounded:
    return _affine(
        _standardised(x, axes, epsilon), _over(gamma, x, axes), _over(beta, x, axes), center, scale
    )


def _group_norm(
    x: Bounded,
    gamma: Bounded,
    beta: Bounded,
    num_groups: int,
    channel_axis: int,
    axes: Axes,
    epsilon: float = 1e-5,
    center: bool = True,
    scale: bool = True,
) -> Bounded:
    at = channel_axis % len(x.shape)
    groups = moved(lambda a: a.reshape(*x.shape[:at], num_groups, -1, *x.shape[at + 1 :]), x)
    inner = [at + 1, *(axis + (axis > at) for axis in _axes(x, axes))]
    plain = moved(lambda a: a.reshape(x.shape), _standardised(groups, inner, epsilon))
    return _affine(plain, _over(gamma, x, at), _over(beta, x, at), center, scale)


def _instance_norm(x: Bounded, gamma: Bounded, beta: Bounded, channel_axis: int, **others: Any) -> Bounded:
    return _group_norm(x, gamma, beta, x.shape[channel_axis], channel_axis, **others)


def _rms_norm(x: Bounded, weight: Bounded, axes: Axes = -1, epsilon: float = 1e-5) -> Bounded:
    if x.dtype == "float64":  # TOPI works in float32 on purpose, whatever the dtype
        return cast(_rms_norm(cast(x, "float32"), cast(weight, "float32"), axes, epsilon), x.dtype)
    return x / sqrt(_mean(x * x, axes, True) + epsilon) * _over(weight, x, axes)


def _batch_norm(
    x: Bounded,
    gamma: Bounded,
    beta: Bounded,
    mean: Bounded,
    variance: Bounded,
    axis: int,
    epsilon: float = 1e-5,
    center: bool = True,
    scale: bool = True,
    momentum: float = 0.1,
    training: bool = True,
) -> tuple[Bounded, ...]:
    prefer(variance, variance.value > 0, lambda a: np.abs(a) + (a == 0))
    rank = len(x.shape)
    if training:
        others = [at for at in range(rank) if at != axis % rank]
        plain = _standardised(x, others, epsilon)
        mean = mean * (1 - momentum) + _mean(x, others) * momentum
        variance = variance * (1 - momentum) + _variance(x, others) * momentum
    else:
        plain = (x - along(mean, axis, rank)) / sqrt(along(variance, axis, rank) + epsilon)
    return (
        _affine(plain, along(gamma, axis, rank), along(beta, axis, rank), center, scale),
        mean * 1,
        variance * 1,
    )


def _cross_entropy(x: Bounded, labels: Bounded) -> Bounded:
    return -_sum(x * labels) / (x.shape[0] if len(x.shape) > 1 else 1)


def _nll_loss(
    x: Bounded,
    targets: Bounded,
    weights: Bounded | None = None,
    reduction: str = "mean",
    ignore_index: int = -100,
) -> Bounded:
    axis = min(len(x.shape) - 1, 1)
    at = within(targets, x.shape[axis])
    each = exact(np.ones(x.shape[axis]), x.dtype) if weights is None else weights
    weight = moved(lambda a: np.where(at == ignore_index, 0, a[at]), each)
    losses = -moved(lambda a: np.take_along_axis(a, np.expand_dims(at, axis), axis).squeeze(axis), x) * weight
    return (
        losses
        if reduction == "none"
        else _sum(losses) / _sum(weight)
        if reduction == "mean"
        else _sum(losses)
    )


OPERATORS: dict[str, Callable[..., Any]] = {
    "matmul": lambda x, y, out_dtype=None: summed(np.matmul, x, y, dtype=out_dtype),
    "einsum": lambda operands, subscripts: summed(lambda *a: np.einsum(subscripts, *a), *operands),
    "outer": lambda x, y: summed(np.outer, x, y),
    "sum": _sum,
    "mean": _mean,
    "variance": _variance,
    "std": lambda x, **where: sqrt(_variance(x, **where)),
    "max": _extreme(np.max),
    "min": _extreme(np.min),
    "prod": lambda x, axis=None, keepdims=False: _multiplied(
        lambda a: a.prod(_axes(x, axis), keepdims=keepdims), x
    ),
    "collapse_sum_to": _collapse,
    "collapse_sum_like": lambda x, like: _collapse(x, like.shape),
    "cumsum": _scan(np.add),
    "cumprod": _scan(np.multiply),
    "sort": lambda x, axis=-1, descending=False: _sorted(x, axis, descending)[0],
    "argsort": lambda x, axis=-1, descending=False, dtype="int32": _sorted(x, axis, descending, dtype)[1],
    "topk": _topk,
    "argmax": lambda x, axis=None, keepdims=False: _ranked(x, axis, keepdims, True, False)[1],
    "argmin": lambda x, axis=None, keepdims=False: _ranked(x, axis, keepdims, False, False)[1],
    "median": _median,
    "bucketize": _bucketize,
    "nn.softmax": softmax,
    "nn.log_softmax": _log_softmax,
    "nn.attention": _attention,
    "nn.attention_bias": _attention,
    "nn.layer_norm": _layer_norm,
    "nn.group_norm": _group_norm,
    "nn.instance_norm": _instance_norm,
    "nn.rms_norm": _rms_norm,
    "nn.batch_norm": _batch_norm,
    "nn.cross_entropy_with_logits": _cross_entropy,
    "nn.nll_loss": _nll_loss,
}
