"""Finding and replacing nodes of TVM's IR."""

from collections.abc import Callable
from typing import Any

import tvm
import tvm_ffi
from tvm import s_tir, tirx

Node = Any
Rewrite = Callable[[Node], Node]

# Each constructor's arguments, in order.
_FIELDS = {
    tirx.For: ("loop_var", "min", "extent", "kind", "body", "thread_binding", "annotations", "step"),
    tirx.BufferStore: ("buffer", "value", "indices"),
    tirx.IfThenElse: ("condition", "then_case", "else_case"),
    s_tir.SBlockRealize: ("iter_values", "predicate", "block"),
}


def find(root: Node, node_type: type) -> list[Node]:
    """Inner nodes come before outer ones."""
    found: list[Node] = []
    tvm_ffi.structural_walk(root, (node_type, found.append), order="post")
    return found


def rewrite(root: Node, node_type: type, change: Rewrite) -> Node:
    """`change` returns a node's replacement, or None to keep it."""

    def visit(node: Node) -> Node:
        changed = change(node)
        return node if changed is None else changed

    return tvm_ffi.structural_map(root, (node_type, visit))


def replace(node: Node, **changes: Node) -> Node:
    return type(node)(*(changes.get(name, getattr(node, name)) for name in _FIELDS[type(node)]))


def with_arguments(call: Node, arguments: list[Node]) -> Node:
    return tvm.ir.Call(call.op, arguments, call.attrs, call.ty_args, ret_ty=call.ty)


def is_call(node: Node, intrinsic: str) -> bool:
    return isinstance(node, tvm.ir.Call) and str(getattr(node.op, "name", "")).endswith(f".{intrinsic}")


def constant(node: Node) -> int | None:
    return int(node.value) if isinstance(node, tirx.IntImm) else None


def is_odd_from(node: Node, least: int) -> bool:
    value = constant(node)
    return value is not None and value >= least and value % 2 == 1


def uses(root: Node, variable: Node) -> bool:
    return any(variable.same_as(each) for each in find(root, tirx.Var))


def terms(condition: Node) -> list[Node]:
    """Of a conjunction, from left to right."""
    return [*terms(condition.a), *terms(condition.b)] if isinstance(condition, tirx.And) else [condition]
