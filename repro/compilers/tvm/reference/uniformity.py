"""The statements that every thread of a block would run alike, so that one can run them for all.

Before it is scheduled, TVM's attention has each of 128 threads multiply the same whole tiles.
"""

from repro.compilers.tvm.ir.nodes import (
    LOADS,
    VARIABLES,
    Node,
    children,
    kind,
    launched_axis,
    loaded_buffer,
    op_name,
    region_buffer,
    storage_key,
    subexpressions,
    viewed_buffer,
)
from repro.compilers.tvm.reference.cooperation import EXCHANGES


class Uniformity:
    def __init__(self, function: Node | None) -> None:
        self._varying: set[int] = set()  # the variables and local buffers that can differ between threads
        self._uniform: set[int] = set()  # statements
        known = -1
        while function is not None and known < len(self._varying):  # a loop carries values back
            known, self._uniform = len(self._varying), set()
            self._visit(function.body, False)

    def is_uniform(self, statement: Node) -> bool:
        return hash(statement) in self._uniform

    def varies(self, buffer: Node) -> bool:
        return storage_key(buffer) in self._varying

    def _visit(self, node: Node, is_divergent: bool) -> bool:
        """Whether the statement is uniform. `is_divergent`: only some threads may come to it."""
        name, is_own_uniform = kind(node), True
        if name == "For" or launched_axis(node):
            variable, bounds = (
                (node.loop_var, [node.min, node.extent]) if name == "For" else (node.node.var, [])
            )
            is_divergent |= any(map(self._differs, bounds))
            is_own_uniform = not launched_axis(node)
            self._mark(hash(variable), is_divergent or "threadIdx" in (launched_axis(node) or ""))
        elif name in ("IfThenElse", "While"):
            is_divergent |= self._differs(node.condition)
        elif name == "SBlockRealize":
            is_divergent |= self._differs(node.predicate)
            for axis, value in zip(node.block.iter_vars, node.iter_values, strict=True):
                is_own_uniform &= not self._mark(hash(axis.var), self._differs(value))
            for view in node.block.match_buffers:
                is_own_uniform = False
                self._varying |= {storage_key(view.buffer), storage_key(region_buffer(view.source))}
        elif name == "DeclBuffer":
            self._varying |= {storage_key(node.buffer), storage_key(viewed_buffer(node))}
        elif name == "Bind":
            is_own_uniform = not self._mark(hash(node.var), self._differs(node.value))
        elif name == "Evaluate":
            is_own_uniform = not self._differs(node.value)
            for load in (each for each in subexpressions(node.value) if kind(each) in LOADS):
                self._mark(storage_key(loaded_buffer(load)), not is_own_uniform)
        elif name == "BufferStore":
            is_own_uniform = self._is_uniform_store(node, is_divergent)
        elif name == "AssertStmt":
            is_own_uniform = not self._differs(node.condition)
        elif name == "AttrStmt":
            is_divergent |= str(node.attr_key).startswith("repro.")
        are_uniform = [self._visit(child, is_divergent) for child in children(node)]
        if is_uniform := is_own_uniform and not is_divergent and all(are_uniform):
            self._uniform.add(hash(node))
        return is_uniform

    def _is_uniform_store(self, store: Node, is_divergent: bool) -> bool:
        key, differs = (
            storage_key(store.buffer),
            is_divergent or any(map(self._differs, [store.value, *store.indices])),
        )
        if store.buffer.scope() == "local":
            return not self._mark(key, differs)
        # If all threads update one place in memory that they share, they race, and must be seen to.
        loads = (each for each in subexpressions(store.value) if kind(each) in LOADS)
        return not differs and all(storage_key(loaded_buffer(load)) != key for load in loads)

    def _mark(self, key: int, varies: bool) -> bool:
        self._varying |= {key} if varies else set()
        return key in self._varying

    def _differs(self, expression: Node) -> bool:
        return any(
            (
                hash(node) in self._varying
                if kind(node) in VARIABLES
                else (op_name(node) or "").startswith(EXCHANGES)
            )
            or (kind(node) in LOADS and self.varies(loaded_buffer(node)))
            for node in subexpressions(expression)
        )
