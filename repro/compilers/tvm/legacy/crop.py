"""Cropping a computation: the same stages over a smaller output, to which the same steps apply.

An input loses only the end of its first axis, so that its strides, and with them its alignment, stay.
"""

from __future__ import annotations

import math
from typing import Any

import tvm
from tvm import te, tir

from .building import shape_of
from .te_to_tvmscript import operations


def work_of(tensors: list[Any]) -> int:
    """Estimate how often the stages' bodies are evaluated in all."""
    work, analyzer = 0, tvm.arith.Analyzer()
    for stage in operations(tensors):
        if isinstance(stage, te.ComputeOp):
            # An adaptive pooling's window depends on the element.
            first = {axis.var: axis.dom.min for axis in stage.axis}
            axes = (*stage.axis, *stage.reduce_axis)
            extents = (tir.stmt_functor.substitute(axis.dom.extent, first) for axis in axes)
            work += math.prod(getattr(analyzer.simplify(extent), "value", 1) for extent in extents)
    return work


def cropped(tensors: list[Any], shape: list[int]) -> list[Any]:
    """Return the tensors rebuilt so that the last, their one output, has this shape."""
    every = operations(tensors)
    needed = {operation: [1] * len(operation.output(0).shape) for operation in every}
    needed[tensors[-1].op] = shape
    for operation in reversed(every):
        if isinstance(operation, te.ComputeOp):
            _demand_inputs(operation, needed)
    made: dict[Any, Any] = {}
    for operation in every:
        made[operation] = _rebuilt(operation, needed[operation], made)
    return [made[tensor.op] for tensor in tensors]


def with_shorter_sum(tensors: list[Any], extent: int, shorter: int) -> list[Any]:
    """Return the tensors with each stage's first reduction over `extent` terms cut to `shorter`."""
    made: dict[Any, Any] = {}
    for operation in operations(tensors):
        made[operation] = _rebuilt(operation, shape_of(operation.output(0)), made, (extent, shorter))
    return [made[tensor.op] for tensor in tensors]


def _demand_inputs(operation: Any, needed: dict[Any, list[int]]) -> None:
    def interval(axis: Any, extent: Any) -> Any:
        return tvm.arith.IntervalSet(axis.dom.min, axis.dom.min + extent - 1)

    ranges = {axis.var: interval(axis, extent) for axis, extent in zip(operation.axis, needed[operation])}
    ranges.update((axis.var, interval(axis, axis.dom.extent)) for axis in operation.reduce_axis)
    analyzer = tvm.arith.Analyzer()

    def visit(node: Any) -> None:
        if isinstance(node, tir.ProducerLoad):
            extents = needed[node.producer.op]
            for at, (index, whole) in enumerate(zip(node.indices, shape_of(node.producer))):
                last = analyzer.int_set(index, ranges).max_value
                reach = min(whole, last.value + 1) if isinstance(last, tir.IntImm) else whole
                extents[at] = max(extents[at], reach)

    tir.stmt_functor.post_order_visit(operation.body[0], visit)


def _rebuilt(
    operation: Any, shape: list[int], made: dict[Any, Any], sum_cut: tuple[int, int] | None = None
) -> Any:
    old = operation.output(0)
    extents = [tir.const(extent, whole.dtype) for extent, whole in zip(shape, old.shape)]
    if isinstance(operation, te.PlaceholderOp):
        return te.placeholder([*extents[:1], *old.shape[1:]], old.dtype, operation.name)

    def redirect(load: Any) -> Any:
        return tir.ProducerLoad(made[load.producer.op], load.indices)

    axes = [_with_extent(axis, extent) for axis, extent in zip(operation.axis, shape)]
    statement = tir.Evaluate(operation.body[0])
    body = tir.stmt_functor.ir_transform(statement, None, redirect, ["tir.ProducerLoad"]).value
    if sum_cut and isinstance(body, tir.Reduce):
        summed = list(body.axis)
        lengths = [getattr(axis.dom.extent, "value", None) for axis in summed]
        if sum_cut[0] in lengths:
            at = lengths.index(sum_cut[0])
            summed[at] = _with_extent(summed[at], sum_cut[1])
            body = tir.Reduce(body.combiner, body.source, summed, body.condition, 0, body.init)
    return te._ffi_api.ComputeOp(operation.name, operation.tag, operation.attrs, axes, [body]).output(0)


def _with_extent(axis: Any, extent: int) -> Any:
    domain = tvm.ir.Range.from_min_extent(axis.dom.min, tir.const(extent, axis.dom.extent.dtype))
    return tir.IterVar(domain, axis.var, axis.iter_type)
