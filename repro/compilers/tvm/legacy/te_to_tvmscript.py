"""Printing a TE computation as unscheduled TVMScript in today's dialect.

The reference is then computed beside the installed TVM, so it owes nothing to the old compiler.
"""

from __future__ import annotations

import math
from typing import Any, Iterator

from tvm import te, tir

from .building import shape_of
from .errors import Refused

# Python's operators would round an integer's division otherwise, so each node is written as its constructor.
_BINARY = ("Add", "Sub", "Mul", "Div", "Mod", "FloorDiv", "FloorMod", "Min", "Max")
_LOGICAL = ("EQ", "NE", "LT", "LE", "GT", "GE", "And", "Or")


def operations(tensors: list[Any]) -> list[Any]:
    """Return every operation behind the tensors, each after those that it reads."""
    found: dict[Any, None] = {}

    def visit(operation: Any) -> None:
        if operation not in found:
            for tensor in operation.input_tensors:
                visit(tensor.op)
            found[operation] = None

    for tensor in tensors:
        visit(tensor.op)
    return list(found)


def tvmscript_of(tensors: list[Any]) -> dict[str, str]:
    """Return `function`, whose parameters are `tensors`, or else `no_function` with the reason."""
    try:
        return {"function": "\n".join(_Printer().function(tensors)) + "\n"}
    except Refused as reason:
        return {"no_function": str(reason)}


class _Printer:
    """Prints TE under generated names, so that none of the user's can clash with Python's or TIR's."""

    def __init__(self) -> None:
        self._names: dict[Any, str] = {}

    def function(self, tensors: list[Any]) -> Iterator[str]:
        every = operations(tensors)
        for number, operation in enumerate(every):
            if not isinstance(operation, (te.PlaceholderOp, te.ComputeOp)) or operation.num_outputs > 1:
                raise Refused(f"its stage {operation.name} is no plain te.compute with one result")
            self._names[operation] = f"t{number}"
        parameters = [tensor.op for tensor in tensors]
        declared = (f"{self._names[each]}: T.Buffer({_shape_and_type(each)})" for each in parameters)
        yield "@T.prim_func(s_tir=True)"
        yield f"def main({', '.join(declared)}):"
        for operation in every:
            if not any(operation.same_as(each) for each in parameters):
                yield f"    {self._names[operation]} = T.sblock_alloc_buffer({_shape_and_type(operation)})"
        for operation in every:
            if isinstance(operation, te.ComputeOp):
                yield from self._block(operation)

    def _block(self, operation: Any) -> Iterator[str]:
        axes = [(a, "spatial") for a in operation.axis] + [(a, "reduce") for a in operation.reduce_axis]
        indent, bindings = "    ", []
        # A reduction's range may depend on the element: on the loops outside the block, on its axes inside.
        for number, (axis, _) in enumerate(axes):
            yield f"{indent}for i{number} in range({self._text(axis.dom.extent)}):"
            self._name_axis(axis, f"i{number}")
            indent += "    "
        for number, (axis, kind) in enumerate(axes):
            bindings.append(f"v{number} = T.axis.{kind}({self._text(axis.dom.extent)}, i{number})")
            self._name_axis(axis, f"v{number}")
        yield f'{indent}with T.sblock("{self._names[operation]}"):'
        yield from (f"{indent}    {line}" for line in (*bindings, *self._body(operation)))

    def _name_axis(self, axis: Any, counter: str) -> None:
        if not (isinstance(axis.dom.min, tir.IntImm) and axis.dom.min.value == 0):
            counter = f"({counter} + {self._text(axis.dom.min)})"
        is_as_wide = axis.var.dtype == axis.dom.extent.dtype
        self._names[axis.var] = counter if is_as_wide else f'T.Cast("{axis.var.dtype}", {counter})'

    def _body(self, operation: Any) -> Iterator[str]:
        (value,) = operation.body
        element = self._element(operation, [axis.var for axis in operation.axis])
        if not isinstance(value, tir.Reduce):
            yield f"{element} = {self._text(value)}"
            return
        combiner = value.combiner
        first = value.init[0] if len(value.init) else combiner.identity_element[0]
        if len(value.axis):
            yield "with T.init():"
        yield f"{'    ' * bool(len(value.axis))}{element} = {self._text(first)}"
        self._names[combiner.lhs[0]], self._names[combiner.rhs[0]] = element, self._text(value.source[0])
        update = f"{element} = {self._text(combiner.result[0])}"
        is_unconditional = isinstance(value.condition, tir.IntImm)
        yield update if is_unconditional else f"if {self._text(value.condition)}: {update}"

    def _element(self, operation: Any, indices: Any) -> str:
        return f"{self._names[operation]}[{self._all(indices) or '()'}]"

    def _all(self, nodes: Any) -> str:
        return ", ".join(map(self._text, nodes))

    def _text(self, node: Any) -> str:
        kind = type(node).__name__
        if kind in ("Var", "SizeVar") and node in self._names:
            return self._names[node]
        if kind in ("IntImm", "FloatImm"):
            return f"T.{node.dtype}({node.value if math.isfinite(node.value) else repr(str(node.value))})"
        if kind == "ProducerLoad":
            return self._element(node.producer.op, node.indices)
        if kind in _BINARY + _LOGICAL:
            return f"T.{kind}({self._all([node.a, node.b])})"
        if kind == "Not":
            return f"T.Not({self._text(node.a)})"
        if kind == "Cast":
            return f'T.Cast("{node.dtype}", {self._text(node.value)})'
        if kind == "Select":
            return f"T.Select({self._all([node.condition, node.true_value, node.false_value])})"
        if kind == "Let":
            self._names[node.var] = self._text(node.value)
            return self._text(node.body)
        if kind == "Call" and node.op.name == "tir.round" and node.dtype in ("float32", "float64"):
            return _rounded_away_from_zero(self._text(node.args[0]))
        if kind == "Call":
            return f"T.{node.op.name.rpartition('.')[2]}({self._all(node.args)})"
        raise Refused(f"it holds a {kind} expression, which is not translated")


def _rounded_away_from_zero(value: str) -> str:
    """Return `round` as CUDA had it before 0.24, for all but 16-bit floats. Today a tie goes to even."""
    fraction = f"({value} - T.trunc({value}))"
    return f"T.Select(T.fabs({fraction}) == 0.5, {value} + {fraction}, T.round({value}))"


def _shape_and_type(operation: Any) -> str:
    tensor = operation.output(0)
    return f'{tuple(shape_of(tensor))}, "{tensor.dtype}"'
