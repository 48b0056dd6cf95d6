"""Static analyses of how the threads of a function cooperate."""

from collections import defaultdict

from repro.compilers.tvm.ir.nodes import (
    LOADS,
    REDUCTION_AXIS,
    VARIABLES,
    Node,
    buffers_read,
    children,
    has_threads,
    is_hand_threaded,
    kind,
    launched_axis,
    loaded_buffer,
    op_name,
    region_buffer,
    storage_key,
    subexpressions,
    viewed_buffer,
    walk,
)


def needs_lock_step(function: Node) -> bool:
    """Whether threads can exchange data, so that running them one after another would be wrong."""
    return is_hand_threaded(function) or (has_threads(function) and _communicates(function))


def leaves_order_to_tvm(function: Node) -> bool:
    """Whether TVM has yet to order or merge a block's threads, so that no race among them can be judged.

    That holds for a reduction, and for a global store that all threads along some unbound axis repeat.
    """
    statements = list(walk(function.body))
    axes = set(filter(None, (launched_axis(each) for each, _ in statements)))
    for statement, ancestors in statements:
        if kind(statement) == "SBlock" and _reduction_axes(statement):
            return True
        kernel = next((each for each in ancestors if launched_axis(each)), None)
        if kind(statement) == "BufferStore" and kernel is not None and statement.buffer.scope() == "global":
            missing = {axis for axis in axes - set(map(launched_axis, ancestors)) if "threadIdx" in axis}
            if missing and any(launched_axis(each) in missing for each, _ in walk(kernel)):
                return True
    return False


def shared_by_kernels(function: Node) -> set[int]:
    """Return the hashes of the buffers that several kernels use. No pass can make these private."""
    users: defaultdict[int, set[int]] = defaultdict(set)
    for statement, ancestors in walk(function.body):
        kernel = next(filter(launched_axis, ancestors), None)
        if kind(statement) == "BufferStore" and kernel is not None:
            for buffer in (statement.buffer, *buffers_read(statement.value)):
                users[hash(buffer)].add(hash(kernel))
    return {buffer for buffer, kernels in users.items() if len(kernels) > 1}


def _reduction_axes(block: Node) -> list[Node]:
    return [axis for axis in block.iter_vars if axis.iter_type == REDUCTION_AXIS]


def may_tie(block: Node) -> bool:
    """Whether it is a reduction whose result depends on its order when values tie, such as an argmax."""
    if not _reduction_axes(block):
        return False
    written, conditions = {hash(region_buffer(each)) for each in block.writes}, []
    for statement, _ in walk(block.body):
        if kind(statement) == "IfThenElse":
            conditions.append(statement.condition)
        for node in subexpressions(statement.value) if kind(statement) in ("BufferStore", "Bind") else ():
            if kind(node) == "Select" or op_name(node) == "if_then_else":
                conditions.append(node.condition if kind(node) == "Select" else node.args[0])
    return any(hash(buffer) in written for each in conditions for buffer in buffers_read(each))


def _communicates(function: Node) -> bool:
    for statement, _ in walk(function.body):
        name = kind(statement)
        buffers = [statement.buffer] if name == "AllocBuffer" else getattr(statement, "alloc_buffers", ())
        if any(buffer.scope().startswith("shared") for buffer in buffers):
            return True
        nodes = subexpressions(statement.value) if name in ("BufferStore", "Bind", "Evaluate") else ()
        if any(map(_is_exchange, nodes)):
            return True
    return False


def _is_exchange(node: Node) -> bool:
    """Whether it calls an intrinsic that passes values between threads."""
    return (op_name(node) or "").startswith(("tvm_thread_allreduce", "tvm_warp_shuffle"))


class Uniformity:
    """Finds the statements that all threads of a block would run alike, so that one can run them for all.

    This saves time: unscheduled, TVM's attention has each of 128 threads multiply the same whole tiles.
    """

    def __init__(self, function: Node | None) -> None:
        self._varying: set[int] = set()  # the variables and local buffers that can differ between threads
        self._uniform: set[int] = set()  # statements
        known = -1
        while function is not None and known < len(self._varying):  # a fixed point, as loops feed back
            known, self._uniform = len(self._varying), set()
            self._visit(function.body, False)

    def is_uniform(self, statement: Node) -> bool:
        return hash(statement) in self._uniform

    def varies(self, buffer: Node) -> bool:
        return storage_key(buffer) in self._varying

    def _visit(self, node: Node, is_divergent: bool) -> bool:
        """Return whether the statement is uniform. With `is_divergent`, only some threads may reach it."""
        name, is_own_uniform = kind(node), True
        if name == "For" or launched_axis(node):
            variable = node.loop_var if name == "For" else node.node.var
            is_divergent |= name == "For" and (self._differs(node.min) or self._differs(node.extent))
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
            for buffer in buffers_read(node.value):
                self._mark(storage_key(buffer), not is_own_uniform)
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
        key = storage_key(store.buffer)
        differs = is_divergent or any(map(self._differs, [store.value, *store.indices]))
        if store.buffer.scope() == "local":
            return not self._mark(key, differs)
        # An update of one shared element by all threads is a race, which running it once would hide.
        return not differs and key not in map(storage_key, buffers_read(store.value))

    def _mark(self, key: int, varies: bool) -> bool:
        self._varying |= {key} if varies else set()
        return key in self._varying

    def _differs(self, expression: Node) -> bool:
        return any(
            (hash(node) in self._varying if kind(node) in VARIABLES else _is_exchange(node))
            or (kind(node) in LOADS and self.varies(loaded_buffer(node)))
            for node in subexpressions(expression)
        )
