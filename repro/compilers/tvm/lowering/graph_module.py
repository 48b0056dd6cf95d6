"""A graph as a Relax module. It is built from the data, and no text is evaluated."""

import contextlib
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from tvm import relax, tirx

from repro.compilers.tvm.graph.relax_functions import is_tensor, type_of
from repro.compilers.tvm.graph_script import (
    Plain,
    dtype_of,
    fill_of,
    parameters_of,
    results_of,
    split_attributes,
    value_names,
)
from repro.compilers.tvm.ir.constants import Unsupported, value_at
from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind


def built_graph(graph: Plain) -> tuple[Node, list[Node]]:
    """Return the module that `relax_script` prints, and the graph's values in it.

    `Graph` has held the operators to its allow-list. It raises Relax's own error if that refuses an
    operation, and Unsupported if this TVM lacks the operator.
    """
    axes = {name: tirx.Var(name, "int64") for name in graph["sizes"]}
    names, builder = value_names(graph), relax.BlockBuilder()
    values = [_input(name, tensor, axes) for name, tensor in zip(names, graph["inputs"], strict=False)]
    results, refusal = results_of(graph), None
    with builder.function("main", [values[at] for at in parameters_of(graph)]):
        with builder.dataflow():
            for operation in graph["operations"]:
                emit = builder.emit_output if len(values) in results else builder.emit
                try:
                    values.append(emit(_call(operation, values, axes), names[len(values)]))
                except Exception as error:  # the builder is closed first, or the next one would be inside it
                    refusal = error
                    break
        returned = [] if refusal else [values[at] for at in results]
        builder.emit_func_output(returned[0] if len(returned) == 1 else relax.Tuple(returned))
    if refusal:
        raise refusal
    return builder.get(), values


def as_tensor(value: Node, sizes: Mapping[str, int]) -> dict[str, Any] | None:
    """Describe a value as a graph's input. An extent that is computed from a dynamic axis becomes static."""
    if not is_tensor(value) or kind(shape := type_of(value).shape) != "ShapeExpr":
        return None
    with contextlib.suppress(Unsupported):
        extents = [str(it.name) if kind(it) in VARIABLES else value_at(it, sizes) for it in shape.values]
        return {"shape": extents, "dtype": str(type_of(value).dtype)}
    return None


def _input(name: str, tensor: Plain, axes: Mapping[str, Node]) -> Node:
    if (constant := fill_of(tensor)) is not None:
        return relax.const(np.full(tensor["shape"], constant), dtype_of(tensor))
    tensor_type = getattr(relax, "TensorStructInfo", None) or relax.TensorType  # renamed in 0.26
    return relax.Var(name, tensor_type(_attribute(tensor["shape"], axes), dtype_of(tensor)))


def _call(operation: Plain, values: list[Node], axes: Mapping[str, Node]) -> Node:
    try:
        operator: Any = functools.reduce(getattr, operation["op"].split("."), relax.op)
    except AttributeError:
        raise Unsupported(f"this TVM has no operator {operation['op']}") from None
    leading, named = split_attributes(operation)
    tensors = [
        values[each] if isinstance(each, int) else [values[at] for at in each]
        for each in operation.get("arguments", ())
    ]
    named = {name: _attribute(value, axes) for name, value in named.items()}
    call = operator(*_attribute(leading, axes), *tensors, **named)
    return call if operation.get("item") is None else relax.TupleGetItem(call, operation["item"])


def _attribute(value: Any, axes: Mapping[str, Node]) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_attribute(each, axes) for each in value)
    return axes.get(value, value) if isinstance(value, str) else value
