"""Inputs for a candidate that takes its weights in another layout, as RewriteLayout's candidates do."""

import numpy as np
from msgspec.structs import replace

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import (
    VARIABLES,
    Node,
    kind,
    loaded_buffer,
    parameter_buffers,
    storage_key,
    walk,
)
from repro.model.arrays import Array, pack
from repro.model.kernel import Kernel

_REWRITES_AN_ARGUMENT = "meta_schedule.layout_rewrite_preproc"
_OPERATIONS: dict[str, np.ufunc] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "FloorDiv": np.floor_divide,
    "FloorMod": np.mod,
}


def in_layout_of(function: Node, reference: Kernel) -> Kernel:
    """The reference with its inputs arranged as the scheduled function takes them once it is built.

    The builder drops each block that rewrites a layout, and makes that block's output the argument.
    It raises Unsupported if an index of such a block is not plain arithmetic.
    """
    stores = [
        block.body
        for block, _ in walk(function.body)
        if kind(block) == "SBlock" and _REWRITES_AN_ARGUMENT in block.annotations
    ]
    if not stores:
        return reference
    positions = {storage_key(each): at for at, each in enumerate(parameter_buffers(function))}
    buffers, inputs = list(reference.buffers), reference.input_arrays()
    for store in stores:
        position = positions[storage_key(loaded_buffer(store.value))]
        buffer = buffers[position]
        array = _stored_by(store, inputs[buffer.name])
        buffers[position] = replace(
            buffer, shape=array.shape, values=replace(buffer.values, data=pack(array))
        )
    return replace(reference, buffers=tuple(buffers))


def _stored_by(store: Node, array: Array) -> Array:
    """What `rewritten[f(i, j)] = array[i, j]` leaves in `rewritten`. Any padding is zero."""
    axes: dict[Node, Array] = dict(
        zip(store.value.indices, np.indices(array.shape, sparse=True), strict=True)
    )
    indices = [np.broadcast_to(_values(index, axes), array.shape) for index in store.indices]
    rewritten = np.zeros([int(extent) for extent in store.buffer.shape], array.dtype)
    rewritten[tuple(indices)] = array
    return rewritten


def _values(index: Node, axes: dict[Node, Array]) -> Array:
    """The index's value at every point of the axes."""
    name = kind(index)
    if name in VARIABLES:
        return axes[index]
    if name == "IntImm":
        return np.asarray(index.value)
    if name == "Cast":
        return _values(index.value, axes)
    if name not in _OPERATIONS:
        raise Unsupported(f"the index `{index}` is not plain arithmetic")
    return np.asarray(_OPERATIONS[name](_values(index.a, axes), _values(index.b, axes)))
