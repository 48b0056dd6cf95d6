"""What a function's text says of how its threads work together."""

from collections import defaultdict

from repro.compilers.tvm.ir.nodes import (
    LOADS,
    REDUCTION_AXIS,
    Node,
    has_threads,
    is_hand_threaded,
    kind,
    launched_axis,
    loaded_buffer,
    op_name,
    region_buffer,
    subexpressions,
    walk,
)

EXCHANGES = ("tvm_thread_allreduce", "tvm_warp_shuffle")  # prefixes of intrinsics that join threads


def needs_lock_step(function: Node) -> bool:
    """Whether threads can talk to each other, so that running them one after another would not do."""
    return is_hand_threaded(function) or (has_threads(function) and _talks(function))


def leaves_order_to_tvm(function: Node) -> bool:
    """Whether TVM will order or merge the threads of a block, so that no race among them can be seen yet.

    It does so for a reduction. And a store that no loop binds to some axis is made by all threads along it.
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
    """The buffers that several kernels use, which no pass can give each block or thread a copy of."""
    users: defaultdict[int, set[int]] = defaultdict(set)
    for statement, ancestors in walk(function.body):
        kernel = next(filter(launched_axis, ancestors), None)
        if kind(statement) == "BufferStore" and kernel is not None:
            loads = (loaded_buffer(node) for node in subexpressions(statement.value) if kind(node) in LOADS)
            for buffer in (statement.buffer, *loads):
                users[hash(buffer)].add(hash(kernel))
    return {buffer for buffer, kernels in users.items() if len(kernels) > 1}


def _reduction_axes(block: Node) -> list[Node]:
    return [axis for axis in block.iter_vars if axis.iter_type == REDUCTION_AXIS]


def may_tie(block: Node) -> bool:
    """Whether it is a reduction that chooses by what it has so far, as an argmax does."""
    if not _reduction_axes(block):
        return False
    written, conditions = {hash(region_buffer(each)) for each in block.writes}, []
    for statement, _ in walk(block.body):
        if kind(statement) == "IfThenElse":
            conditions.append(statement.condition)
        for node in subexpressions(statement.value) if kind(statement) in ("BufferStore", "Bind") else ():
            if kind(node) == "Select" or op_name(node) == "if_then_else":
                conditions.append(node.condition if kind(node) == "Select" else node.args[0])
    loads = (node for each in conditions for node in subexpressions(each) if kind(node) in LOADS)
    return any(hash(loaded_buffer(load)) in written for load in loads)


def _talks(function: Node) -> bool:
    for statement, _ in walk(function.body):
        name = kind(statement)
        buffers = [statement.buffer] if name == "AllocBuffer" else getattr(statement, "alloc_buffers", ())
        if any(buffer.scope().startswith("shared") for buffer in buffers):
            return True
        for node in subexpressions(statement.value) if name in ("BufferStore", "Bind", "Evaluate") else ():
            if (op_name(node) or "").startswith(EXCHANGES):
                return True
    return False
