"""Moves of object detectors: pooling regions, and decoding and counting boxes."""

from typing import Any

from generators.relax.images import channel_axis, image, layout_of
from generators.relax.sketch import SHORT, Move, Sketch, Value
from repro.model.workloads import Shape, laid_out

_FLOAT32 = {"float32": 1}  # a narrower type cannot hold a coordinate closely enough to check the result


def _regions(g: Sketch, x: Value) -> Value:
    rois, size = g.tensor([g.extent(SHORT), 5], x.dtype), (g.between(1, 4), g.between(1, 4))
    attributes: dict[str, Any] = {"pooled_size": size, "spatial_scale": g.pick([1.0, 0.5])}
    layout = layout_of(g, x.rank)
    shape = laid_out(layout, rois.shape[0], x.shape[channel_axis(g, x)], size)
    if not g.channels_last and g.chance(50):
        return g.call("vision.roi_pool", [x, rois], shape, terms=x.shape[2] * x.shape[3], **attributes)
    return g.call(
        "vision.roi_align",
        [x, rois],
        shape,
        terms=16,
        sample_ratio=g.between(1, 3),
        layout=layout,
        **attributes,
    )


def _boxes(g: Sketch, rank: int) -> Shape:
    return g.extent(SHORT), g.extent(at_most=65), 6


def _valid_counts(g: Sketch, x: Value) -> Value:
    item = g.between(0, 2)
    shape, dtype = (x.shape, x.dtype) if item == 1 else (x.shape[: 1 + item // 2], "int32")
    return g.call("vision.get_valid_counts", [x], shape, dtype, item=item)


def _multibox(g: Sketch, x: Value) -> Value:
    (batch, _, count), item = x.shape, g.between(0, 1)
    operands = [x, g.tensor([batch, 4 * count], x.dtype), g.tensor([1, count, 4], x.dtype)]
    attributes: dict[str, Any] = {"clip": g.chance(50), "threshold": g.pick([None, 0.25])}
    shape = x.shape if item else (batch, count, 4)
    return g.call("vision.multibox_transform_loc", operands, shape, item=item, **attributes)


MOVES = (
    Move(_regions, 3, 1, _FLOAT32, (4,), image),
    Move(_valid_counts, 1, 0, _FLOAT32, (3,), _boxes),
    Move(_multibox, 1, 0, _FLOAT32, (3,), _boxes),
)
