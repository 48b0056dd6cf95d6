"""Relax's operators that create, move, gather or scatter elements."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from repro.compilers.numpy_reference.graphs.bounded import (
    Bounded,
    cast,
    exact,
    monotone,
    moved,
    require,
    rounded,
    summed,
    within,
)
from repro.model.arrays import Array

_PADDINGS = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def _moving(move: Callable[..., Any]) -> Callable[..., Bounded]:
    """Return the operator that applies `move` to its only operand, with the attributes as they are."""
    return lambda x, **attributes: moved(lambda a: move(a, **attributes), x)


def _tuple(axis: int | Sequence[int] | None) -> Any:
    return None if axis is None else tuple(np.atleast_1d(axis))


def _slice(
    a: Array,
    axes: list[int],
    begin: list[int],
    end: list[int],
    strides: list[int] | None = None,
    assume_inbound: bool = False,
) -> Array:
    for axis, *bounds in zip(axes, begin, end, strides or [1] * len(axes), strict=True):
        a = a.take(range(a.shape[axis])[slice(*bounds)], axis)
    return a


def _pad(x: Bounded, pad_width: list[int], pad_mode: str = "constant", pad_value: float = 0.0) -> Bounded:
    widths = np.reshape(pad_width, (-1, 2))
    if pad_mode != "constant":
        return moved(lambda a: np.pad(a, widths, _PADDINGS[pad_mode]), x)  # type: ignore[call-overload]
    return moved(lambda a, fill: np.pad(a, widths, constant_values=fill), x, x.like(pad_value))


def _pixel_shuffle(a: Array, upscale_factor: int) -> Array:
    (*batch, _, height, width), by = a.shape, upscale_factor
    blocks = np.moveaxis(a.reshape(*batch, -1, by, by, height, width), (-4, -3), (-3, -1))
    return blocks.reshape(*batch, -1, height * by, width * by)


def _split(x: Bounded, indices_or_sections: int | list[int], axis: int = 0) -> list[Bounded]:
    cuts, extent = indices_or_sections, x.shape[axis]
    if isinstance(cuts, int):  # the last section is the smaller one
        cuts = [-(-extent // cuts) * at for at in range(1, cuts)]
    parts = zip(np.split(x.value, cuts, axis), np.split(x.error, cuts, axis), strict=True)
    return [Bounded(value, error, x.dtype) for value, error in parts]


def _meshgrid(tensors: Sequence[Bounded], indexing: Any = "ij") -> list[Bounded]:
    return [
        moved(lambda *a, at=at: np.meshgrid(*a, indexing=indexing)[at], *tensors)
        for at in range(len(tensors))
    ]


def _take(x: Bounded, indices: Bounded, axis: int | None = None, mode: str = "fast") -> Bounded:
    extent = x.shape[axis or 0]
    least = 0 if mode == "fast" or indices.dtype.startswith("u") else -2 * extent
    at = within(indices, extent if mode == "fast" else 3 * extent, least)
    return moved(lambda a: a.take(at, axis, mode="clip" if mode == "clip" else "wrap"), x)


def _elements(at: Array, axis: int) -> tuple[Array, ...]:
    """Return the full index of each element, given that along `axis`."""
    index: list[Any] = list(np.indices(at.shape))
    index[axis] = at
    return tuple(index)


def _gather_nd(x: Bounded, indices: Bounded, batch_dims: int = 0) -> Bounded:
    at = within(indices, np.array(x.shape[batch_dims : batch_dims + indices.shape[-1]]))
    index = (*np.indices(at.shape[:-1])[:batch_dims], *np.moveaxis(at, -1, 0))
    return moved(lambda a: a[index], x)


def _index_tensor(x: Bounded, indices: Sequence[Bounded]) -> Bounded:
    index = tuple(within(each, extent) for each, extent in zip(indices, x.shape, strict=False))
    return moved(lambda a: a[index], x)


def _reverse_sequence(x: Bounded, lengths: Bounded, seq_axis: int = 1, batch_axis: int = 0) -> Bounded:
    grid = np.indices(x.shape)
    step, length = grid[seq_axis], within(lengths, x.shape[seq_axis] + 1, 1)[grid[batch_axis]]
    return moved(
        lambda a: np.take_along_axis(a, np.where(step < length, length - 1 - step, step), seq_axis), x
    )


def _scattered(x: Bounded, index: tuple[Array, ...], updates: Bounded, reduction: str) -> Bounded:
    """Combine the updates into a copy of `x`. Only a sum, a minimum or a maximum may repeat an index."""

    def scatter(combine: np.ufunc, a: Array, b: Array) -> Array:
        a = a.copy()
        combine.at(a, index, b)
        return a

    if reduction in ("min", "max"):
        return monotone(
            lambda a, b: scatter(np.minimum if reduction == "min" else np.maximum, a, b), x, updates
        )
    if reduction == "add":
        both, count = moved(lambda a, b: np.append(a, b), x, updates), x.value.size
        return summed(
            lambda a: scatter(np.add, a[:count].reshape(x.shape), a[count:].reshape(updates.shape)), both
        )

    def assign(a: Array, b: Array) -> Array:
        a = a.copy()
        a[index] = b
        return a

    return moved(assign, x, moved(lambda a: a[index], x) * updates if reduction == "mul" else updates)


def _differing(at: Array, extent: int, axis: int) -> Array:
    """Return indices below `extent` that differ along `axis`, in an order that `at` decides."""
    return np.asarray((np.argsort(at, axis, kind="stable") + np.abs(at.take([0], axis))) % extent)


def _scatter_elements(
    x: Bounded, indices: Bounded, updates: Bounded, axis: int = 0, reduction: str = "update"
) -> Bounded:
    at = within(indices, x.shape[axis])
    if reduction in ("update", "mul"):
        require(
            indices, np.diff(np.sort(at, axis), axis=axis) > 0, lambda _: _differing(at, x.shape[axis], axis)
        )
    return _scattered(x, _elements(at, axis), updates, reduction)


def _scatter_nd(x: Bounded, indices: Bounded, updates: Bounded, reduction: str = "update") -> Bounded:
    extents = x.shape[: indices.shape[-1]]
    index = tuple(np.moveaxis(within(indices, np.array(extents)), -1, 0))
    if reduction in ("update", "mul"):
        flat = np.ravel(np.ravel_multi_index(index, extents))
        apart = np.stack(np.unravel_index(_differing(flat, math.prod(extents), 0), extents), -1)
        require(indices, len(set(flat)) == len(flat), lambda a: apart.reshape(a.shape))
    return _scattered(x, index, updates, reduction)


def _index_put(x: Bounded, indices: Sequence[Bounded], values: Bounded, accumulate: bool = False) -> Bounded:
    index = tuple(within(each, extent) for each, extent in zip(indices, x.shape, strict=True))
    if not accumulate:
        flat = np.ravel_multi_index(index, x.shape)
        require(indices[0], len(np.unique(flat)) == flat.size, lambda _: _differing(index[0], x.shape[0], 0))
    return _scattered(x, index, values, "add" if accumulate else "update")


def _slice_scatter(x: Bounded, source: Bounded, start: int, end: int, step: int, axis: int = 0) -> Bounded:
    places = np.arange(x.shape[axis])[start:end:step]
    return _scattered(x, _elements(places[np.indices(source.shape)[axis]], axis), source, "update")


def _take_gradient(gradient: Bounded, x: Bounded, indices: Bounded, axis: int) -> Bounded:
    at = within(indices, x.shape[axis])[np.indices(gradient.shape)[axis]]
    return _scattered(exact(np.zeros(x.shape), x.dtype), _elements(at, axis), gradient, "add")


def _one_hot(indices: Bounded, on_value: float, off_value: float, depth: int, axis: int = -1) -> Bounded:
    is_on = np.moveaxis(within(indices, depth)[..., None] == np.arange(depth), -1, axis)
    return rounded(
        np.where(is_on, on_value, off_value), 0.0, "float64" if isinstance(on_value, float) else "int64"
    )


def _full(fill: Bounded, shape: Sequence[int], dtype: str | None = None) -> Bounded:
    return moved(lambda a: np.broadcast_to(a, shape), cast(fill, dtype or fill.dtype))


def _hamming_window(window_size: int, periodic: bool, alpha: float, beta: float, dtype: str) -> Bounded:
    phase = 2 * np.pi * np.arange(window_size) / max(window_size - (not periodic), 1)
    window = alpha - beta * np.cos(phase) if window_size > 1 else np.ones(1)
    return rounded(window, rounded(1.0, 0.0, "float32" if dtype == "float64" else dtype, 64).error, dtype)


OPERATORS: dict[str, Callable[..., Any]] = {
    "reshape": _moving(lambda a, shape: a.reshape(shape)),
    "flatten": _moving(np.ravel),
    "nn.batch_flatten": _moving(lambda a: a.reshape(len(a), -1)),
    "squeeze": _moving(lambda a, axis=None: a.squeeze(_tuple(axis))),
    "expand_dims": _moving(lambda a, axis: np.expand_dims(a, _tuple(axis))),
    "permute_dims": _moving(np.transpose),
    "broadcast_to": _moving(np.broadcast_to),
    "repeat": _moving(np.repeat),
    "tile": _moving(lambda a, repeats: np.tile(a, repeats)),
    "flip": _moving(np.flip),
    "tril": _moving(np.tril),
    "triu": _moving(np.triu),
    "strided_slice": _moving(_slice),
    "nn.pixel_shuffle": _moving(_pixel_shuffle),
    "nn.pad": _pad,
    "concat": lambda tensors, axis=0: moved(lambda *a: np.concatenate(a, axis), *tensors),
    "stack": lambda tensors, axis=0: moved(lambda *a: np.stack(a, axis), *tensors),
    "split": _split,
    "meshgrid": _meshgrid,
    "take": _take,
    "gather_elements": lambda x, at, axis=0: moved(
        lambda a: a[_elements(within(at, x.shape[axis]), axis)], x
    ),
    "gather_nd": _gather_nd,
    "index_tensor": _index_tensor,
    "reverse_sequence": _reverse_sequence,
    "scatter_elements": _scatter_elements,
    "scatter_nd": _scatter_nd,
    "index_put": _index_put,
    "slice_scatter": _slice_scatter,
    "grad.take_backward": _take_gradient,
    "one_hot": _one_hot,
    "zeros": lambda shape, dtype: exact(np.zeros(shape), dtype),
    "ones": lambda shape, dtype: exact(np.ones(shape), dtype),
    "zeros_like": lambda x, dtype=None: exact(np.zeros(x.shape), dtype or x.dtype),
    "ones_like": lambda x, dtype=None: exact(np.ones(x.shape), dtype or x.dtype),
    "full": _full,
    "full_like": lambda x, fill, dtype=None: _full(fill, x.shape, dtype or x.dtype),
    "eye": lambda n, m=None, k=0, dtype="float32": exact(np.eye(n, m, k), dtype),
    "eye_like": lambda x, k=0, dtype=None: exact(np.eye(x.shape[0], x.shape[1], k), dtype or x.dtype),
    "arange": lambda start, end, step, dtype: rounded(np.arange(start, end, step), 0.0, dtype),
    "hamming_window": _hamming_window,
}
