"""Relax's convolutions, pools and resampling, in every rank and layout."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from repro.compilers.numpy_reference.graphs.bounded import Bounded, exact, monotone, moved, rounded, summed
from repro.compilers.numpy_reference.windows import Sliding, adaptive
from repro.model.arrays import Array
from repro.model.workloads import Shape, span
from repro.model.workloads.base import positions

Numbers = int | Sequence[int]

COORDINATE = 2.0**-20  # the relative error of a coordinate, which is computed in float32 for every dtype
_ROUNDINGS: dict[str, Callable[[Array], Any]] = {
    "round": np.round,
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda at: np.ceil(at - 0.5),
    "round_prefer_ceil": lambda at: np.floor(at + 0.5),
}


def _space(x: Bounded) -> str:
    return "DHW"[5 - len(x.shape) :]


def relaid(x: Bounded, layout: str | None, wanted: str | None = None) -> Bounded:
    """Transpose from one layout to another. None stands for the one with the channels before the space."""
    given, wanted = (each or "NC" + _space(x) for each in (layout, wanted))
    return moved(lambda a: a.transpose([given.index(axis) for axis in wanted]), x)


def _each(numbers: Numbers, count: int) -> Shape:
    """Repeat an attribute's numbers up to `count`, as Relax completes strides and padding."""
    return tuple(int(n) for n in np.resize(numbers, count))


def _sliding(
    size: Shape,
    window: Numbers,
    strides: Numbers = 1,
    padding: Numbers = 0,
    dilation: Numbers = 1,
    ceil_mode: bool = False,
) -> Sliding:
    rank = len(size)
    taps, by, around, gaps = (
        _each(window, rank),
        _each(strides, rank),
        _each(padding, 2 * rank),
        _each(dilation, rank),
    )
    longer = tuple(extent + (step - 1) * ceil_mode for extent, step in zip(size, by, strict=True))
    places = positions(longer, around, taps, by, gaps)
    if ceil_mode:  # a last window that would start in the padding is left out
        places = tuple(n - ((n - 1) * by[i] >= size[i] + around[i]) for i, n in enumerate(places))
    return Sliding(taps, by, around, gaps, places)


def _convolution(
    x: Bounded,
    weight: Bounded,
    groups: int = 1,
    data_layout: str | None = None,
    kernel_layout: str | None = None,
    out_layout: str | None = None,
    out_dtype: str | None = None,
    **window: Any,
) -> Bounded:
    usual = "OI" + _space(x)
    x, weight = relaid(x, data_layout), relaid(weight, kernel_layout or usual, usual)
    sliding = _sliding(x.shape[2:], weight.shape[2:], **window)
    return relaid(summed(sliding.convolve, x, weight, dtype=out_dtype), None, out_layout or data_layout)


def _transposed(
    x: Bounded,
    weight: Bounded,
    output_padding: Numbers = 0,
    groups: int = 1,
    data_layout: str | None = None,
    kernel_layout: str | None = None,
    out_layout: str | None = None,
    out_dtype: str | None = None,
    **window: Any,
) -> Bounded:
    usual, rank = "IO" + _space(x), len(x.shape) - 2
    x, weight = relaid(x, data_layout), relaid(weight, kernel_layout or usual, usual)
    s = _sliding(x.shape[2:], weight.shape[2:], **window)._replace(places=x.shape[2:])
    size = tuple(
        (s.places[i] - 1) * s.stride[i]
        + span(s.window[i], s.dilation[i])
        - s.padding[i]
        - s.padding[rank + i]
        + extra
        for i, extra in enumerate(_each(output_padding, rank))
    )
    result = summed(lambda a, b: s.scatter(a, b, size, groups), x, weight, dtype=out_dtype)
    # A kernel may stuff either operand with zeros, and zero times an infinity is NaN.
    is_spoilt = (
        np.isnan(x.value).any(axis=tuple(range(1, rank + 2)), keepdims=True) | np.isnan(weight.value).any()
    )
    result.value = np.where(is_spoilt, np.nan, result.value)
    return relaid(result, None, out_layout or data_layout)


def _in_any_layout(apply: Callable[..., Bounded]) -> Callable[..., Bounded]:
    def relaying(
        x: Bounded, layout: str | None = None, out_layout: str | None = None, **others: Any
    ) -> Bounded:
        return relaid(apply(relaid(x, layout), **others), None, out_layout or layout)

    return relaying


def _max_pool(x: Bounded, pool_size: Numbers = 1, count_include_pad: bool = False, **window: Any) -> Bounded:
    sliding = _sliding(x.shape[2:], pool_size, **window)
    result = monotone(lambda a: sliding.reduce(a, np.maximum, -np.inf), x)
    result.value[np.isneginf(result.value)] = np.nan  # a window that misses the input has no maximum
    return result


def _avg_pool(
    x: Bounded, pool_size: Numbers = 1, count_include_pad: bool | None = None, **window: Any
) -> Bounded:
    sliding = _sliding(x.shape[2:], pool_size, **window)
    with_padding = len(x.shape) != 4 if count_include_pad is None else count_include_pad  # Relax's defaults
    return summed(lambda a: sliding.reduce(a, np.add, 0.0), x) / sliding.counts(x.shape[2:], with_padding)


def _pool_gradient(kind: str) -> Callable[..., Bounded]:
    """Return the gradient of an NCHW pool. That of a maximum is undecided in a window with a tie."""

    def apply(
        gradient: Bounded, x: Bounded, pool_size: Numbers, count_include_pad: bool = False, **window: Any
    ) -> Bounded:
        sliding = _sliding(x.shape[2:], pool_size, **window)
        if kind == "avg":
            return summed(
                lambda a: sliding.spread(a, x.shape[2:]),
                gradient / sliding.counts(x.shape[2:], count_include_pad),
            )
        top = _max_pool(x, pool_size, **window)
        is_top = [tap >= top.value - top.error for tap in sliding.over(x.value + x.error, -np.inf)]
        shares = np.where(np.sum(is_top, 0) == 1, is_top, np.nan)
        return summed(lambda a: sliding.spread(a * shares, x.shape[2:]), gradient)

    return apply


def _adaptive_pool(x: Bounded, output_size: Numbers | None = None) -> Bounded:
    places = x.shape[2:] if output_size is None else _each(output_size, len(x.shape) - 2)
    return summed(lambda a: adaptive(a, places, np.add), x) / adaptive(
        np.ones((1, 1, *x.shape[2:])), places, np.add
    )


def _sources(extent: int, count: int, mode: str) -> Array:
    """Return the coordinate in the input of each of `count` outputs, as ONNX's Resize defines it."""
    at = np.arange(count)
    if mode == "align_corners":
        return at * (extent - 1) / max(count - 1, 1)
    if mode == "pytorch_half_pixel" and count == 1:
        return np.zeros(1)
    before, after = {"asymmetric": (0, 0), "tf_half_pixel_for_nn": (0.5, 0)}.get(mode, (0.5, 0.5))
    return np.asarray((at + before) * extent / count - after)


def interpolation(
    at: Array, extent: int, method: str = "linear", alpha: float = 0, exclude: bool = False
) -> Array:
    """Return the matrix that takes an axis to its values at these coordinates. The edges repeat."""
    taps = np.floor(at)[:, None] + (np.arange(2) if method == "linear" else np.arange(-1, 3))
    d = np.abs(taps - at[:, None])
    cubic = np.where(d <= 1, ((alpha + 2) * d - alpha - 3) * d * d + 1, alpha * (((d - 5) * d + 8) * d - 4))
    weights = 1 - d if method == "linear" else cubic * ((taps >= 0) & (taps < extent) if exclude else 1)
    is_read = np.clip(taps, 0, extent - 1)[..., None] == np.arange(extent)
    return np.asarray(np.einsum("ot,oti->oi", weights / weights.sum(1, keepdims=True), is_read))


def _resize(
    x: Bounded,
    size: Numbers,
    method: str = "linear",
    coordinate_transformation_mode: str = "half_pixel",
    rounding_method: str | None = None,
    cubic_alpha: float = -0.75,
    cubic_exclude: int = 0,
    out_dtype: str | None = None,
) -> Bounded:
    mode, rank = coordinate_transformation_mode, len(x.shape) - 2
    rounding = ("round" if rank == 2 else "") if rounding_method is None else rounding_method
    nearest = _ROUNDINGS[rounding or ("round" if mode == "align_corners" else "floor")]
    value, error = x.value, x.error
    for axis, count in enumerate(_each(size, rank), 2):
        extent = x.shape[axis]
        at = _sources(extent, count, mode)
        value, error = np.moveaxis(value, axis, -1), np.moveaxis(error, axis, -1)
        if method == "nearest_neighbor":
            # A coordinate on a step may fall either way, unless the scale is exact and the rule is stated.
            is_exact = not (at * 256 % 1).any() and nearest is not np.round
            off = 0 if is_exact else 2e-5 + COORDINATE * extent
            low, high = (np.clip(nearest(at + by * off), 0, extent - 1).astype(int) for by in (-1, 1))
            value, error = np.where(low == high, value[..., low], np.nan), error[..., low]
        else:
            matrix = interpolation(at, extent, method, cubic_alpha, bool(cubic_exclude)).T
            largest = np.abs(value).max(-1, keepdims=True)
            value, error = value @ matrix, error @ np.abs(matrix) + 4 * COORDINATE * (extent + 2) * largest
        value, error = np.moveaxis(value, -1, axis), np.moveaxis(error, -1, axis)
    return rounded(value, error, out_dtype or x.dtype)


def _grid_sample(
    x: Bounded,
    grid: Bounded,
    method: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = False,
) -> Bounded:
    """Sample NCHW data at a grid of shape (batch, 2, height, width), which holds x and then y."""
    weights, off = [], np.zeros(())
    for axis, extent in enumerate(x.shape[:1:-1]):
        scale = (extent - 1) / 2 if align_corners else extent / 2
        where = (moved(lambda a: a[:, axis], grid) + 1) * scale  # noqa: B023 (called at once)
        at = where.value - (0 if align_corners else 0.5)
        slip = rounded(where.value, where.error, grid.dtype, 8).error + COORDINATE * extent
        if padding_mode == "reflection":
            low, length = (0, max(extent - 1, 1e-9)) if align_corners else (-0.5, extent)
            at = low + length - np.abs((at - low) % (2 * length) - length)
        at = at if padding_mode == "zeros" else np.clip(at, 0, extent - 1)
        distance = np.abs(at[..., None] - np.arange(extent))
        if method == "nearest":
            weights.append(np.where(np.abs(distance - 0.5) > slip[..., None], distance < 0.5, np.nan))
        else:
            weights.append(np.maximum(1 - distance, 0))
            off = off + 2 * slip[:, None] * x.reach.max((2, 3), keepdims=True)
    value, error = (np.einsum("nchw,nijw,nijh->ncij", a, *weights, optimize=True) for a in (x.value, x.error))
    if method != "nearest":
        off = off + rounded(x.reach.max((2, 3), keepdims=True), 0.0, x.dtype, 12).error
    return rounded(value, error + off, x.dtype)


def _affine_grid(theta: Bounded, size: Numbers, align_corners: bool = True) -> Bounded:
    ys, xs = (np.linspace(-1, 1, n) * (1 if align_corners else (n - 1) / n) for n in _each(size, 2))
    points = exact(np.stack(np.broadcast_arrays(xs, ys[:, None], 1.0)), theta.dtype)
    points.error += rounded(1.0, 0.0, "float32" if theta.dtype == "float64" else theta.dtype, 8).error + 1e-6
    return summed(lambda a, b: np.einsum("nik,khw->nihw", a, b), theta, points)


_OF_EVERY_RANK: dict[str, Callable[..., Bounded]] = {
    "nn.conv{}d": _convolution,
    "nn.conv{}d_transpose": _transposed,
    "nn.max_pool{}d": _in_any_layout(_max_pool),
    "nn.avg_pool{}d": _in_any_layout(_avg_pool),
    "nn.adaptive_avg_pool{}d": _in_any_layout(_adaptive_pool),
}
OPERATORS: dict[str, Callable[..., Any]] = {
    **{name.format(rank): apply for rank in (1, 2, 3) for name, apply in _OF_EVERY_RANK.items()},
    **{f"grad.{kind}_pool2d_backward": _pool_gradient(kind) for kind in ("max", "avg")},
    "image.resize2d": _in_any_layout(_resize),
    "image.resize3d": _in_any_layout(_resize),
    "image.grid_sample": _grid_sample,
    "image.affine_grid": _affine_grid,
}
