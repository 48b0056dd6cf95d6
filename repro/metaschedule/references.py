"""The reference for a candidate: its unscheduled function's output, with inputs in its own layout."""

import msgspec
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
from repro.compilers.tvm.messages.reference import RunUnscheduled
from repro.devices.cpu.compiler import compiler_command
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.metaschedule.candidates import Candidate
from repro.model.arrays import Array, pack
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import InputSet, Kernel

_UNSCHEDULED_IS_SLOW = 10  # times the deadline
_REWRITES_AN_ARGUMENT = "meta_schedule.layout_rewrite_preproc"
_OPERATIONS: dict[str, np.ufunc] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "FloorDiv": np.floor_divide,
    "FloorMod": np.mod,
}


class References:
    """Computes each task's reference once, in a worker of `pool`."""

    def __init__(self, pool: Pool, timeout: float) -> None:
        self._pool, self._timeout = pool, timeout
        self._by_context: dict[object, Kernel | str] = {}

    def for_candidate(self, candidate: Candidate, arguments: list[tuple[str, list[int]]]) -> Kernel | str:
        """Return a Kernel with no code whose buffers match `arguments`, or the reason why there is none."""
        if candidate.context not in self._by_context:
            self._by_context[candidate.context] = self._compute(candidate)
        found = self._by_context[candidate.context]
        if isinstance(found, str):
            return found
        (function,) = candidate.schedule.mod.functions.values()
        try:
            found = in_layout_of(function, found)
        except (Unsupported, InputError) as error:
            return f"its inputs cannot be put in the candidate's layout: {error}"
        if [(buffer.dtype, list(buffer.shape)) for buffer in found.buffers] != arguments:
            return "the schedule changes the shape of an argument"
        return found

    def _compute(self, candidate: Candidate) -> Kernel | str:
        if len(candidate.context.mod.functions) != 1:
            return "its module has several functions"
        try:
            request = RunUnscheduled(candidate.workload().plain(), 0, compiler_command())
            found = self._pool.ask(request, _UNSCHEDULED_IS_SLOW * self._timeout, fresh=True)
            if found.why_none:
                return found.why_none
            if found.violation:  # no schedule could be relied on to give the same output
                return f"the unscheduled function is itself at fault: {found.violation.detail}"
            return msgspec.convert(found.sets[0], InputSet).applied_to(Kernel("", (), ()))
        except WorkerLost as lost:
            return f"the unscheduled function ended with {lost.cause}"
        except (InputError, HarnessError, msgspec.ValidationError) as error:
            return str(error).strip().rpartition("\n")[2]


def in_layout_of(function: Node, reference: Kernel) -> Kernel:
    """Return the reference with its inputs in the layouts that RewriteLayout gave the function.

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
    """Return `rewritten` after the store `rewritten[f(i, j)] = array[i, j]`. Any padding is zero."""
    axes: dict[Node, Array] = dict(
        zip(store.value.indices, np.indices(array.shape, sparse=True), strict=True)
    )
    indices = [np.broadcast_to(_values(index, axes), array.shape) for index in store.indices]
    rewritten = np.zeros([int(extent) for extent in store.buffer.shape], array.dtype)
    rewritten[tuple(indices)] = array
    return rewritten


def _values(index: Node, axes: dict[Node, Array]) -> Array:
    """Return the index's value at every point of the axes."""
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
