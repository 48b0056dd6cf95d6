"""Validating and making the launches of a built OpenCL program."""

import math
from typing import Any

import numpy as np
import pyopencl as cl

from repro.devices.guards import GUARD_BYTES, GuardedMemory
from repro.model.arrays import Array
from repro.model.errors import InputError
from repro.model.kernel import Kernel, Launch, Scalar
from repro.model.verdict import Evidence, Observation


def require_launchable(program: Any, kernel: Kernel) -> None:
    """Raise InputError unless each launch names a function of `program`, and its arguments fit that.

    The program must have been built with -cl-kernel-arg-info.
    """
    functions = {function.function_name: function for function in program.all_kernels()}
    for launch in kernel.launches:
        name, given = launch.function, len(launch.arguments)
        if name not in functions:
            raise InputError(f"the OpenCL source has no __kernel function {name}")
        if (count := functions[name].num_args) != given:
            raise InputError(f"{name} takes {count} arguments, and the launch gives {given}")
        if launch.dynamic_shared_bytes:
            raise InputError(f"the launch of {name} has dynamic_shared_bytes, which are for CUDA")
        for position, argument in enumerate(launch.arguments):
            _require_fit(functions[name], position, argument)


def _require_fit(function: Any, position: int, argument: str | Scalar) -> None:
    about, spaces = cl.kernel_arg_info, cl.kernel_arg_address_qualifier
    space = function.get_arg_info(position, about.ADDRESS_QUALIFIER)
    if isinstance(argument, str):
        given, fits = f"the buffer {argument}", space in (spaces.GLOBAL, spaces.CONSTANT)
    else:
        given = f"a scalar of dtype {argument.dtype}"
        fits = space == spaces.PRIVATE and _takes(function, position, argument)
    if not fits:
        declared = " ".join(function.get_arg_info(position, each) for each in (about.TYPE_NAME, about.NAME))
        local = "local " * (space == spaces.LOCAL)
        raise InputError(f"{function.function_name} takes `{local}{declared}`, and the launch gives {given}")


def _takes(function: Any, position: int, scalar: Scalar) -> bool:
    """Whether the scalar has the parameter's size, which only the driver knows."""
    try:
        function.set_arg(position, _value(scalar))
    except cl.Error as error:
        if error.code != cl.status_code.INVALID_ARG_SIZE:
            raise
        return False
    return True


def _value(scalar: Scalar) -> Any:
    return np.array(scalar.number, scalar.dtype)[()]


class LoadedProgram:
    """A program with its buffers: between guard bands if `guarded`, else of exact size for Oclgrind."""

    def __init__(self, queue: Any, program: Any, kernel: Kernel, guarded: bool) -> None:
        self._queue, self._launches = queue, kernel.launches
        self._functions = {function.function_name: function for function in program.all_kernels()}
        self.memory = GuardedMemory(kernel)
        self._spans: list[tuple[Any, slice]] = []
        self._arguments: dict[str, Any] = {}
        starts, margin = self.memory.addresses(0), GUARD_BYTES * guarded
        for buffer in kernel.buffers:
            size = buffer.nbytes or 1  # OpenCL has no empty buffer
            span = slice(starts[buffer.name] - margin, starts[buffer.name] + size + margin)
            whole = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, size + 2 * margin)
            self._spans.append((whole, span))
            self._arguments[buffer.name] = whole.get_sub_region(margin, size) if guarded else whole

    def over_limit(self) -> Observation | None:
        """Return the fault of the first launch that exceeds this device's limits, if any does."""
        return next(filter(None, map(self._refusal, self._launches)), None)

    def run(self) -> Array:
        """Make every launch on `memory.content`, and return what the block holds afterwards."""
        for whole, span in self._spans:
            cl.enqueue_copy(self._queue, whole, self.memory.content[span])
        for launch in self._launches:
            function = self._functions[launch.function]
            values = (self._arguments[a] if isinstance(a, str) else _value(a) for a in launch.arguments)
            function.set_args(*values)
            items = tuple(groups * size for groups, size in zip(launch.grid, launch.block, strict=True))
            cl.enqueue_nd_range_kernel(self._queue, function, items, launch.block).wait()
        after = self.memory.content.copy()
        for whole, span in self._spans:
            cl.enqueue_copy(self._queue, after[span], whole)
        return after

    def _refusal(self, launch: Launch) -> Observation | None:
        device, about = self._queue.device, cl.kernel_work_group_info
        needed = self._functions[launch.function].get_work_group_info(about.LOCAL_MEM_SIZE, device)
        rule, most = "launch-over-limit", tuple(device.max_work_item_sizes[:3])
        if min(*launch.grid, *launch.block) < 1:
            words = f"has {launch.grid} work-groups of {launch.block}, and OpenCL launches no empty range"
        elif any(size > limit for size, limit in zip(launch.block, most, strict=True)):
            words = f"has work-groups of {launch.block}; the device allows {most}"
        elif (items := math.prod(launch.block)) > device.max_work_group_size:
            words = f"has {items} work-items in a group; the device allows {device.max_work_group_size}"
        elif needed > device.local_mem_size:
            rule = "too-much-shared-memory"
            words = f"needs {needed} bytes of local memory; the device has {device.local_mem_size}"
        else:
            return None
        return Observation("fault", "launch", rule, Evidence(f"{launch.function} {words}"))
