"""A workload as a TIR function, and that function's parameters."""

import copy
import functools
import json
from collections.abc import Mapping
from typing import Any, TypeVar

import tvm
from tvm.script import ir as I
from tvm.script import tirx as T

from repro.compilers.tvm.ir.constants import Number, value_at
from repro.compilers.tvm.ir.layout import layout_of, layout_variables, narrow_alignment
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    Node,
    can_change_in_place,
    describe,
    kind,
    loaded_buffer,
    op_name,
    parameter_buffers,
    region_buffer,
    storage_key,
    subexpressions,
    variables_in,
    viewed_buffer,
    walk,
)
from repro.compilers.tvm.lowering.launch_plan import buffer_description
from repro.compilers.tvm.lowering.operators import build_operator
from repro.model.allowlist import check_tvmscript
from repro.model.errors import InputError

_HOLD_A_VALUE = ("BufferStore", "Evaluate", "Bind")


def function_for(workload: dict[str, Any]) -> Node:
    if "source" in workload:
        workload = {name: workload[name] for name in ("operator", "source")}
    function, is_fragile = _function_for(json.dumps(workload))
    return copy.deepcopy(function) if is_fragile else function


@functools.lru_cache(maxsize=32)
def _function_for(encoded: str) -> tuple[Node, bool]:
    workload = json.loads(encoded)
    if "source" not in workload:
        function = build_operator(workload)
    else:
        function = (_parse if workload["operator"] == "tvmscript" else tvm.ir.load_json)(workload["source"])
    return function.with_attr("global_symbol", "main"), "source" in workload and can_change_in_place(function)


def _parse(source: str) -> Node:
    check_tvmscript(source)
    try:
        parsed = tvm.script.from_source(source, {"T": T, "I": I, "TypeVar": TypeVar})
    except Exception as error:
        raise InputError(f"TVM {tvm.__version__} cannot parse the TVMScript: {describe(error)}") from None
    functions = list(parsed.functions.values()) if kind(parsed) == "IRModule" else [parsed]
    if len(functions) != 1:
        raise InputError(f"the TVMScript must hold one function, not {len(functions)}")
    return functions[0]


def size_variables(function: Node) -> dict[str, Node]:
    """Return, by name, what a caller must give a value: the variables in shapes, and scalar parameters."""
    found: dict[str, Node] = {}
    for parameter, buffer in zip(function.params, parameter_buffers(function), strict=True):
        for extent in [parameter] if buffer is None else buffer.shape:
            found |= {str(node.name): node for node in variables_in(extent)}
    return found


def bound_variables(function: Node, sizes: Mapping[str, Number]) -> list[tuple[Node, Number]]:
    """Return each variable that the parameters define, with its value at these sizes."""
    bound = [(variable, value_at(variable, sizes)) for variable in size_variables(function).values()]
    for buffer in parameter_buffers(function):
        if buffer is not None:
            bound += layout_variables(buffer, layout_of(buffer, sizes))
    return bound


def named_variables(function: Node, sizes: Mapping[str, Number]) -> dict[str, Number]:
    """Return the values of `bound_variables` by name."""
    return {str(variable.name): value for variable, value in bound_variables(function, sizes)}


def arguments_of(function: Node, sizes: Mapping[str, Number]) -> list[dict[str, Any] | None]:
    """Return each parameter as a Kernel's buffer, or None for a scalar. Any that is written is an output."""
    written, taken = _written(function), set[str]()

    def described(buffer: Node) -> dict[str, Any]:
        role = "output" if storage_key(buffer) in written else "input"
        found = buffer_description(buffer, role, taken, lambda extent: value_at(extent, sizes))
        found["shape"][: len(buffer.shape)] = layout_of(buffer, sizes).storage_shape
        alignment = narrow_alignment(buffer)
        return found | ({"alignment": alignment} if alignment else {})

    return [None if buffer is None else described(buffer) for buffer in parameter_buffers(function)]


def parameters_of(function: Node, sizes: Mapping[str, Number] | None = None) -> list[dict[str, Any]]:
    """Return the buffer parameters as a Kernel's buffers."""
    return list(filter(None, arguments_of(function, sizes or {})))


def calls_another_function(function: Node) -> bool:
    values = (each.value for each, _ in walk(function.body) if kind(each) in _HOLD_A_VALUE)
    calls = (node for value in values for node in subexpressions(value) if kind(node) == "Call")
    return any(kind(call.op) == "GlobalVar" for call in calls)


def _written(function: Node) -> set[int]:
    """Return the storage keys of all that is written. Stores count too: a block need not declare them."""
    written, views = [], []
    for statement, _ in walk(function.body):
        name = kind(statement)
        if name == "BufferStore":
            written.append(statement.buffer)
        elif name == "SBlock":
            written += map(region_buffer, statement.writes)
            views += [(view.buffer, region_buffer(view.source)) for view in statement.match_buffers]
        elif name == "DeclBuffer":
            views.append((statement.buffer, viewed_buffer(statement)))
        elif name == "TilePrimitiveCall":
            written.append(region_buffer(statement.args[0]))
        if name in _HOLD_A_VALUE:  # an atomic function takes an element's address
            places = (it.args[0] for it in subexpressions(statement.value) if op_name(it) == "address_of")
            written += [loaded_buffer(place) for place in places if kind(place) in LOADS]
    keys = set(map(storage_key, written))
    for view, source in reversed(views):
        if storage_key(view) in keys:
            keys.add(storage_key(source))
    return keys
