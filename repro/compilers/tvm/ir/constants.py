"""Constant folding of expressions that load nothing, such as extents, given values for their variables."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from repro.compilers.tvm.ir.nodes import VARIABLES, Node, dtype_of, kind, op_name
from repro.model.tir_operators import BINARY_CALLS, BINARY_NODES

Number = int | float


class Unsupported(Exception):
    """Valid TVM that a Kernel cannot express. Such a case is not checked."""


_BINARY = {name: each.evaluate for name, each in BINARY_NODES.items() if name != "BitwiseXor"}
_CALLS: dict[str | None, Callable[..., Any]] = {
    **{name: each.evaluate for name, each in BINARY_CALLS.items() if each.node in _BINARY},
    "likely": lambda value: value,
    "ceil": lambda value: float(math.ceil(value)),
    "floor": lambda value: float(math.floor(value)),
    "log2": math.log2,
    "sqrt": math.sqrt,
}


def value_of(expression: Node, variable: Callable[[Node], Number]) -> Number:
    """Evaluate the expression, asking `variable` for the value of each variable.

    It raises Unsupported for anything but arithmetic, and for arithmetic that has no result.
    """

    def value(node: Node) -> Any:
        name = kind(node)
        if name in ("IntImm", "FloatImm"):
            return node.value
        if name in VARIABLES:
            return variable(node)
        if name in _BINARY:
            return _BINARY[name](value(node.a), value(node.b))
        if name == "Cast":
            return (float if "float" in dtype_of(node) else int)(value(node.value))
        if name == "Not":
            return not value(node.a)
        if name == "Let":
            bound = value(node.value)
            return value_of(node.body, lambda used: bound if used.same_as(node.var) else variable(used))
        if name == "Select":
            return value(node.true_value if value(node.condition) else node.false_value)
        if op_name(node) == "if_then_else":
            return value(node.args[1 if value(node.args[0]) else 2])
        if op_name(node) in _CALLS:
            return _CALLS[op_name(node)](*map(value, node.args))
        raise Unsupported(f"a launch or a shape depends on `{str(node)[:80]}`, which is not a constant")

    try:
        found = value(expression)
    except (ArithmeticError, ValueError) as error:
        raise Unsupported(f"`{str(expression)[:80]}` has no value: {error}") from None
    return found if isinstance(found, float) else int(found)


def value_at(expression: Node, sizes: Mapping[str, Number]) -> Number:
    """Evaluate the expression as `value_of` does, with the variables' values given by name."""

    def named(variable: Node) -> Number:
        if str(variable.name) not in sizes:
            raise Unsupported(f"no size is given for {variable.name}")
        return sizes[str(variable.name)]

    return value_of(expression, named)
