"""Finding and replacing nodes, for the rewrites."""

import tvm
import tvm_ffi
from tvm import s_tir, tirx

from repro.compilers.tvm.ir.nodes import Node


def find(root: Node, of_type: Node) -> list[Node]:
    """Return each node of that type under `root`, inner ones first."""
    found: list[Node] = []
    tvm_ffi.structural_walk(root, (of_type, found.append), order="post")
    return found


def mapped(root: Node, of_type: Node, change: Node) -> Node:
    """Return `root` with each node of that type replaced by `change(node)`, unless that is None."""
    return tvm_ffi.structural_map(root, (of_type, lambda old: old if (new := change(old)) is None else new))


def edited(func: Node, of_type: Node, change: Node) -> Node:
    """Return the function with `mapped` applied to its body."""
    return func.with_body(mapped(func.body, of_type, change))


def changed(node: Node, **fields: Node) -> Node:
    """Return a copy of a loop or a block, with other values in some fields."""
    names = (
        "loop_var min extent kind body thread_binding annotations step"
        if isinstance(node, tirx.For)
        else "iter_vars reads writes name_hint body init alloc_buffers match_buffers annotations"
    )
    make = tirx.For if isinstance(node, tirx.For) else s_tir.SBlock
    return make(*(fields.get(name, getattr(node, name)) for name in names.split()))


def as_a_pass(rewrite: Node, func: Node) -> Node:
    """Apply a rewrite as a pass, so that instruments and `repro run` see what the function was before."""
    wrapped = tirx.transform.prim_func_pass(lambda f, mod, context: rewrite(f), 0, rewrite.__name__)
    return wrapped(tvm.IRModule({"main": func}))["main"]
