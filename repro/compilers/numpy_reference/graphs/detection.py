"""Relax's operators for object detection. A region is a row of (image, left, top, right, bottom)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from repro.compilers.numpy_reference.graphs.bounded import Bounded, exact, monotone, moved, require, rounded
from repro.compilers.numpy_reference.graphs.elementwise import comparison, exp, where
from repro.compilers.numpy_reference.graphs.images import COORDINATE, interpolation, relaid
from repro.compilers.numpy_reference.graphs.reductions import softmax
from repro.model.arrays import Array


def _regions(x: Bounded, rois: Bounded, scale: float) -> list[tuple[int, Array]]:
    """Return each region's image, and for the height and then the width its two ends, which lie within it."""
    last = np.array([len(x.value) - 1, *[x.shape[3] - 1, x.shape[2] - 1] * 2]) / np.array([1, *[scale] * 4])

    def mend(a: Array) -> Array:
        a = np.minimum(np.abs(a) % (last + 1), last)
        return np.column_stack(
            [np.floor(a[:, 0]), np.minimum(a[:, 1:3], a[:, 3:]), np.maximum(a[:, 1:3], a[:, 3:])]
        )

    require(rois, (rois.error == 0) & (rois.value == mend(rois.value)), mend)
    return [(int(row[0]), row[[[2, 4], [1, 3]]] * scale) for row in rois.value]


def _roi_align(
    x: Bounded,
    rois: Bounded,
    pooled_size: Sequence[int],
    spatial_scale: float,
    sample_ratio: int,
    layout: str = "NCHW",
) -> Bounded:
    """Average `sample_ratio` interpolated samples along each axis of a bin."""
    x, pooled = relaid(x, layout), []
    for image, ends in _regions(x, rois, spatial_scale):
        matrices = []
        for (start, end), bins, extent in zip(ends, pooled_size, x.shape[2:], strict=True):
            at = start + (np.arange(bins * sample_ratio) + 0.5) * max(end - start, 1) / (bins * sample_ratio)
            matrices.append(interpolation(at, extent).reshape(bins, sample_ratio, extent).mean(1))
        pooled.append([matrices[0] @ a[image] @ matrices[1].T for a in (x.value, x.error)])
    value, error = np.moveaxis(np.array(pooled), 1, 0)
    slip = rounded(max(x.shape[2:]), 0.0, rois.dtype, 8).error + COORDINATE * max(x.shape[2:])
    return relaid(rounded(value, error + 8 * slip * x.reach.max(), x.dtype), None, layout)


def _roi_pool(x: Bounded, rois: Bounded, pooled_size: Sequence[int], spatial_scale: float) -> Bounded:
    """Take each bin's maximum. An end on a pixel's edge is undecided: fast division may miss it."""
    pooled = np.zeros((2, len(rois.value), x.shape[1], *pooled_size))
    for number, (image, ends) in enumerate(_regions(x, rois, spatial_scale)):
        first, last = np.floor(ends + 0.5).astype(int).T
        for place in np.ndindex(*pooled_size):
            edges = np.array([place, np.add(place, 1)]) * (last - first + 1) / pooled_size
            low, high = first + np.floor(edges[0]).astype(int), first + np.ceil(edges[1]).astype(int)
            cut: Any = (image, slice(None), *map(slice, low, high))
            top = monotone(lambda a, cut=cut: a[cut].max((1, 2)), x)
            is_unsure = np.any((edges % 1 == 0) & (edges > 0) & ~np.isin(pooled_size, (1, 2, 4, 8)))
            pooled[:, number, :, place[0], place[1]] = np.where(is_unsure, np.nan, top.value), top.error
    return Bounded(pooled[0], pooled[1], x.dtype)


def _valid_counts(
    x: Bounded, score_threshold: float = 0, id_index: int = 0, score_index: int = 1
) -> list[Bounded]:
    """Move the boxes whose score passes to the top, and fill the rest with -1."""
    require(x, (x.error == 0) & ~np.isnan(x.value), np.copy)
    is_valid = (x.value[..., score_index] > score_threshold) & (
        (id_index < 0) | (x.value[..., id_index] >= 0)
    )
    order = np.argsort(~is_valid, axis=1, kind="stable")
    is_kept = np.take_along_axis(is_valid, order, 1)
    boxes = np.where(is_kept[..., None], np.take_along_axis(x.value, order[..., None], 1), -1)
    return [
        exact(is_valid.sum(1), "int32"),
        exact(boxes, x.dtype),
        exact(np.where(is_kept, order, -1), "int32"),
    ]


def _multibox(
    logits: Bounded, offsets: Bounded, anchors: Bounded, clip: bool = False, threshold: float = 0.0
) -> list[Bounded]:
    """Decode offsets (x, y, width, height) against corner anchors, to boxes (top, left, bottom, right)."""

    def pair(x: Bounded, first: int) -> Bounded:
        return moved(lambda a: a.reshape(len(a), -1, 4)[..., [first + 1, first]], x)

    size = pair(anchors, 2) - pair(anchors, 0)
    centre = pair(offsets, 0) * size + (pair(anchors, 0) + pair(anchors, 2)) * 0.5
    half = exp(pair(offsets, 2)) * size * 0.5
    boxes, scores = moved(lambda *a: np.concatenate(a, -1), centre - half, centre + half), softmax(logits, 1)
    is_kept = comparison(np.greater_equal)(scores, scores.like(threshold))
    return [
        monotone(lambda a: np.clip(a, 0, 1), boxes) if clip else boxes,
        where(is_kept, scores, scores.like(0)),
    ]


OPERATORS: dict[str, Callable[..., Any]] = {
    "vision.roi_align": _roi_align,
    "vision.roi_pool": _roi_pool,
    "vision.get_valid_counts": _valid_counts,
    "vision.multibox_transform_loc": _multibox,
}
