"""Moves that reduce, normalise, scan or sort along axes."""

from typing import Any

from generators.relax.images import affine
from generators.relax.sketch import (
    BOOL,
    FLOATS,
    NUMBERS,
    Add,
    Move,
    Sketch,
    Value,
    product,
    static,
    with_extent,
)
from repro.model.workloads import Shape


def _reduced(shape: Shape, axes: list[int] | None, keepdims: bool) -> Shape:
    gone = range(len(shape)) if axes is None else [axis % len(shape) for axis in axes]
    return tuple(1 if at in gone else extent for at, extent in enumerate(shape) if keepdims or at not in gone)


def _reduction(ops: str) -> Add:
    def add(g: Sketch, x: Value) -> Value:
        axes, keepdims = g.pick([[g.axis(x)], g.axes(x.rank), g.axes(x.rank), None]), g.chance(50)
        y = g.call(
            g.pick(ops.split()), [x], _reduced(x.shape, axes, keepdims), axis=axes, keepdims=keepdims or None
        )
        if keepdims and x.dtype in NUMBERS and g.chance(40):  # as in a norm that is spelled out
            return g.call(g.pick(["subtract", "multiply"]), [x, y])
        return y

    return add


def _place_of_extreme(g: Sketch, x: Value) -> Value:
    axis, keepdims = None if g.chance(15) else g.axis(x), g.chance(30)
    shape = _reduced(x.shape, None if axis is None else [axis], keepdims)
    return g.call(g.pick(["argmax", "argmin"]), [x], shape, "int64", axis=axis, keepdims=keepdims or None)


def _median(g: Sketch, x: Value) -> Value:
    axis = g.axis(x)
    return g.call("median", [x], with_extent(x.shape, axis), item=0, axis=axis)


def _collapse(g: Sketch, x: Value) -> Value:
    static(*x.shape)
    shape = _reduced(x.shape, g.axes(x.rank), True)[g.between(0, x.rank - 1) :]
    if g.chance(50):
        return g.call("collapse_sum_like", [x, g.tensor(shape, x.dtype)], shape)
    return g.call("collapse_sum_to", [x], shape, shape=shape)


def _softmax(g: Sketch, x: Value) -> Value:
    return g.call(g.pick({"nn.softmax": 3, "nn.log_softmax": 1}), [x], axis=g.axis(x))


def _layer_norm(g: Sketch, x: Value) -> Value:
    count = min(g.pick({1: 4, 2: 1}), x.rank)
    weights = [g.tensor(x.shape[-count:], x.dtype) for _ in range(2)]
    return g.call("nn.layer_norm", [x, *weights], axes=list(range(-count, 0)), **affine(g))


def _rms_norm(g: Sketch, x: Value) -> Value:
    count = min(g.pick({1: 4, 2: 1}), x.rank)
    return g.call("nn.rms_norm", [x, g.tensor(x.shape[-count:], x.dtype)], axes=list(range(-count, 0)))


def _cross_entropy(g: Sketch, x: Value) -> Value:
    return g.call("nn.cross_entropy_with_logits", [x, g.tensor(x.shape, x.dtype)], ())


def _nll_loss(g: Sketch, x: Value) -> Value:
    axis, reduction = min(x.rank - 1, 1), g.pick(["mean", "sum", "none"])
    targets = g.tensor(with_extent(x.shape, axis), "int64")
    weights = [g.tensor([x.shape[axis]], x.dtype)] if g.chance(50) else []
    shape = targets.shape if reduction == "none" else ()
    return g.call(
        "nn.nll_loss", [x, targets, *weights], shape, reduction=reduction, ignore_index=g.pick([None, 1])
    )


def _scan(g: Sketch, x: Value) -> Value:
    axis = None if g.chance(10) else g.axis(x)
    wide = {"bool": "int32", "int8": "int32", "uint8": "int64", "float16": g.pick([None, "float32"])}.get(
        x.dtype
    )
    shape = (product(x.shape),) if axis is None else x.shape
    op = g.pick({"cumsum": 3, "cumprod": 1})
    return g.call(op, [x], shape, wide, axis=axis, dtype=wide, exclusive=g.chance(20) or None)


def _sort(g: Sketch, x: Value) -> Value:
    axis, descending, places = g.axis(x), g.chance(50), g.pick(["int32", "int64"])
    op = g.pick(["sort", "argsort", "topk"])
    if op == "sort":
        return g.call(op, [x], axis=axis, descending=descending)
    if op == "argsort":
        return g.call(op, [x], None, places, axis=axis, descending=descending, dtype=places)
    k, (kind, item) = (
        g.between(1, min(x.shape[axis], 5)),
        g.pick([("values", None), ("indices", None), ("both", 0), ("both", 1)]),
    )
    dtype = places if kind == "indices" or item else x.dtype
    attributes: dict[str, Any] = {
        "k": k,
        "axis": axis,
        "ret_type": kind,
        "largest": descending,
        "dtype": places,
    }
    return g.call(op, [x], with_extent(x.shape, axis, k), dtype, item=item, **attributes)


def _bucketize(g: Sketch, x: Value) -> Value:
    boundaries, is_narrow = g.tensor([g.extent(at_most=33)], x.dtype), g.chance(50)
    dtype = "int32" if is_narrow else "int64"
    return g.call("bucketize", [x, boundaries], None, dtype, out_int32=is_narrow, right=g.chance(50))


MOVES = (
    Move(_reduction("sum"), 12, 6, NUMBERS),
    Move(_reduction("mean"), 8, 5, FLOATS | {"int32": 1}),
    Move(_reduction("max min"), 8, 4, NUMBERS),
    Move(_reduction("variance std"), 4, 2),
    Move(_reduction("prod"), 2, 1, NUMBERS),
    Move(_place_of_extreme, 6, 3, NUMBERS),
    Move(_median, 1, 0),
    Move(_collapse, 1, 1),
    Move(_softmax, 12, 8),
    Move(_layer_norm, 8, 5, {"float32": 3, "float16": 2}),  # TOPI refuses the others
    Move(_rms_norm, 6, 4),
    Move(_cross_entropy, 1, 1, FLOATS, (2, 1)),
    Move(_nll_loss, 2, 1),
    Move(_scan, 4, 1, NUMBERS | BOOL),
    Move(_sort, 5, 1, NUMBERS),
    Move(_bucketize, 1, 1, NUMBERS),
)
