"""A TIRx kernel as plain loops over plain threads, which is what the reference can translate."""

from collections.abc import Callable
from typing import Any

import tvm
import tvm_ffi
from tvm import tirx

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, cuda_target, describe, dtype_of, is_one, region_buffer

ONCE_IN = "repro.once_in"  # an attribute: only one thread in each group of this size runs the statement
_THREADS = {"warp": 32, "warpgroup": 128, "cta": 1024}
_ELEMENTWISE: dict[str, Callable[..., Node]] = {
    **dict.fromkeys(("copy", "cast", "fill", "memset"), lambda x: x),
    "zero": lambda x: 0,
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "fdiv": lambda x, y: x / y,
    "fma": lambda x, y, z: x * y + z,
    "maximum": lambda x, y: tirx.max(x, y),
    "minimum": lambda x, y: tirx.min(x, y),
    "reciprocal": lambda x: tirx.const(1, dtype_of(x)) / x,
    "silu": lambda x: x * tirx.sigmoid(x),
    **{name: (lambda x, name=name: getattr(tirx, name)(x)) for name in ("sqrt", "exp", "exp2", "log2")},
}
_REDUCTIONS: dict[str, tuple[Callable[..., Node], Callable[[str], Node]]] = {
    "sum": (_ELEMENTWISE["add"], lambda dtype: tirx.const(0, dtype)),
    "max": (_ELEMENTWISE["maximum"], lambda dtype: tirx.min_value(dtype)),
    "min": (_ELEMENTWISE["minimum"], lambda dtype: tirx.max_value(dtype)),
}


def as_plain_loops(function: Node) -> Node:
    """Expand the tile primitives into loops here, and let TVM lower only the thread indices."""
    try:
        body = tvm_ffi.structural_map(function.body, (tirx.TilePrimitiveCall, _expanded))
        module = tvm.IRModule({"main": function.with_body(body)})
        return tirx.transform.LowerTIRx()(tirx.transform.BindTarget(cuda_target("sm_90"))(module))["main"]
    except Unsupported:
        raise
    except Exception as error:
        raise Unsupported(describe(error)[:300]) from None


def _expanded(call: Node) -> Node:
    name, scope = str(call.op.name).rpartition(".")[2], str(call.scope.name)
    target, *operands = (each for each in call.args if each is not None)
    regions = [each for each in (target, *operands) if hasattr(each, "region")]
    if scope != "thread" and any(region_buffer(each).scope() == "local" for each in regions):
        raise Unsupported(f"it calls {name} on registers that are spread over a {scope}")
    if name in _REDUCTIONS:
        loops = _reduction(name, target, *operands)
    elif name in _ELEMENTWISE and len(operands) == _arity(name):
        axes = _axes(target)
        values = [_element(each, axes) if hasattr(each, "region") else each for each in operands]
        loops = _nest(axes, _stored(target, axes, _ELEMENTWISE[name](*values)))
    else:
        raise Unsupported(f"it calls the tile primitive {name}")
    return loops if scope == "thread" else tirx.AttrStmt(0, ONCE_IN, _THREADS[scope], loops)


def _arity(name: str) -> int:
    function = _ELEMENTWISE[name]
    return function.__code__.co_argcount - len(function.__defaults__ or ())


def _reduction(name: str, target: Node, source: Node, along: Any, accumulates: Any = False) -> Node:
    combine, identity = _REDUCTIONS[name]
    reduced = {int(axis) % len(source.region) for axis in along}
    every = [(tirx.Var("i", "int32"), span.extent) for span in source.region]
    kept = [axis for at, axis in enumerate(every) if at not in reduced and not is_one(axis[1])]
    element = region_buffer(source)[tuple(s.min + i for s, (i, _) in zip(source.region, every, strict=True))]
    adding = _nest(every, _stored(target, kept, combine(_element(target, kept), element)))
    if accumulates:
        return adding
    axes = _axes(target)
    return tirx.SeqStmt([_nest(axes, _stored(target, axes, identity(dtype_of(element)))), adding])


Axes = list[tuple[Node, Node]]  # a variable with its extent


def _axes(region: Node) -> Axes:
    return [(tirx.Var("i", "int32"), span.extent) for span in region.region if not is_one(span.extent)]


def _indices(region: Node, axes: Axes) -> list[Node]:
    """Return the region's indices over `axes`. As in TVM, unit axes are skipped; one element broadcasts."""
    extents = [str(span.extent) for span in region.region if not is_one(span.extent)]
    if extents and extents != [str(extent) for _, extent in axes]:
        raise Unsupported("a tile primitive has regions of different shapes")
    variables = (variable for variable, _ in axes)
    return [span.min if is_one(span.extent) else span.min + next(variables) for span in region.region]


def _element(region: Node, axes: Axes) -> Node:
    return region_buffer(region)[tuple(_indices(region, axes))]


def _stored(region: Node, axes: Axes, value: Node) -> Node:
    buffer = region_buffer(region)
    dtype = dtype_of(buffer)
    held = tirx.const(value, dtype) if isinstance(value, int | float) else value.astype(dtype)
    return tirx.BufferStore(buffer, held, _indices(region, axes))


def _nest(axes: Axes, body: Node) -> Node:
    for variable, extent in reversed(axes):
        body = tirx.For(variable, 0, extent, tirx.ForKind.SERIAL, body)
    return body
