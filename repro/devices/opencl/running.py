"""The handlers of an OpenCL worker: find a device, build a kernel, and run it from each poison."""

import contextlib
import functools
import math
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from msgspec.structs import replace

from repro.devices.folder import read_kernel, write_kernel
from repro.devices.guards import GUARD_BYTES, GuardedMemory
from repro.devices.opencl import oclgrind
from repro.devices.opencl.build_log import read_build_log
from repro.devices.opencl.messages import BuildOpenCl, FindPlatform, OpenClPlatform, RunOpenCl
from repro.devices.outputs import compare
from repro.devices.poison import POISONS
from repro.isolate.serving import announce
from repro.model.arrays import Array
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import Kernel, Launch, Scalar
from repro.model.machine import Unavailable
from repro.model.verdict import Evidence, Observation, not_checked

# TVM enables these when a kernel has such values, and stops with #error where the device lacks them.
_EXTENSIONS = {"cl_khr_fp16": "float16", "cl_khr_fp64": "float64"}

warnings.simplefilter("ignore", cl.CompilerWarning)


def find(request: FindPlatform) -> OpenClPlatform | Unavailable:
    try:
        device = _queue(request.oclgrind).device
    except HarnessError as error:
        is_chosen = "PYOPENCL_CTX" in os.environ and not request.oclgrind
        return Unavailable(str(error), "correct or unset PYOPENCL_CTX" if is_chosen else None)
    return OpenClPlatform(device.platform.name.strip(), device.name.strip(), device.driver_version.strip())


def build(request: BuildOpenCl) -> Observation:
    announce("init", starting_up=True)
    queue, source = _queue(request.oclgrind), request.kernel.source
    for extension, dtype in _EXTENSIONS.items():
        if f"EXTENSION {extension}" in source and extension not in queue.device.extensions.split():
            return not_checked(f"{queue.device.name.strip()} has no {dtype} ({extension})")
    announce("compile")
    program = cl.Program(queue.context, source)
    try:
        program.build([] if request.by_tvm else ["-cl-kernel-arg-info"])
    except cl.Error as error:
        if error.code != cl.status_code.BUILD_PROGRAM_FAILURE:
            raise HarnessError(f"OpenCL could not build: {error}") from None
        log = program.get_build_info(queue.device, cl.program_build_info.LOG).strip() or str(error)
        return Observation("fault", "compile", evidence=read_build_log(log))
    if not request.by_tvm:
        _require_launchable(program, request.kernel)
    write_kernel(request.folder, request.kernel)
    _binary(request).write_bytes(program.binaries[0])
    return Observation("pass")


def run(request: RunOpenCl) -> Observation:
    announce("init", starting_up=True)
    queue, kernel = _queue(request.oclgrind), read_kernel(request.folder)
    announce("load")
    try:
        program = cl.Program(queue.context, [queue.device], [_binary(request).read_bytes()]).build()
        loaded = LoadedProgram(queue, program, kernel, guarded=not request.oclgrind)
        return loaded.over_limit() or _from_each_poison(loaded, kernel, request)
    except cl.Error as error:
        return _observe_error(error)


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


def _from_each_poison(loaded: LoadedProgram, kernel: Kernel, request: RunOpenCl) -> Observation:
    """Run the kernel from each poison. A race does not end the runs, so it can carry a later mismatch."""
    race = None
    for poison in POISONS:
        loaded.memory.poison(poison)
        announce("launch", at_most=request.launch_seconds)
        with _printed(request.oclgrind) as printed:
            after = loaded.run()
            reports = printed()
        announce("compare", starting_up=True)
        fault = oclgrind.read_reports(reports) or loaded.memory.stray_write(after)
        if fault and not oclgrind.is_race(fault):
            return fault
        race = race or fault
        seen = compare(kernel, loaded.memory.arrays(after), poison, request.by_tvm)
        is_at_fault = seen.outcome == "fault" or (race and not _may_be_harmless(race, request.by_tvm))
        if oclgrind.hit_report_limit(reports) and not is_at_fault:
            why = "Oclgrind reached its limit of reports, and would not have shown a later fault"
            return Observation("not_checked", "launch", oclgrind.REPORT_LIMIT_HIT, Evidence(why))
        if seen.outcome != "pass" or oclgrind.hit_report_limit(reports):
            break
    if race is None:
        return seen
    notes = ("The output was right in this run.",) * (seen.outcome == "pass")
    return replace(race, evidence=replace(race.evidence, mismatch=seen.evidence.mismatch, notes=notes))


def _may_be_harmless(race: Observation, by_tvm: bool) -> bool:
    """Whether the harness may yet pass the kernel, on finding that the racing write changes nothing."""
    return by_tvm and oclgrind.has_a_read(race)


def _observe_error(error: cl.Error) -> Observation:
    codes = cl.status_code
    no_room = codes.MEM_OBJECT_ALLOCATION_FAILURE, codes.OUT_OF_HOST_MEMORY, codes.INVALID_BUFFER_SIZE
    if error.code in no_room:
        return not_checked(f"the device has no room for the buffers: {error}", "load")
    if error.routine.startswith(("clCreate", "clBuild")):
        raise HarnessError(f"OpenCL could not load what it had built: {error}")
    # A kernel that needs many registers may have smaller groups than the device's largest.
    rule = "launch-over-limit" if error.routine == "clEnqueueNDRangeKernel" else "launch-failed"
    return Observation("fault", "launch", rule, Evidence(str(error)))


@functools.cache
def _queue(in_oclgrind: bool) -> Any:
    """Return a command queue on the device that PYOPENCL_CTX names, or else preferably on a GPU."""
    for name in oclgrind.HIDING_OPTIONS:
        os.environ.pop(name, None)
    try:
        if "PYOPENCL_CTX" in os.environ and not in_oclgrind:
            devices = cl.choose_devices(interactive=False)
        else:
            devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        devices = [device for device in devices if (device.platform.name == oclgrind.NAME) == in_oclgrind]
        if devices:
            preferred = max(devices, key=lambda each: each.type & cl.device_type.GPU)
            return cl.CommandQueue(cl.Context([preferred]))
    except (cl.Error, RuntimeError) as error:
        if "PLATFORM_NOT_FOUND" not in str(error):
            raise HarnessError(f"OpenCL does not start: {error}") from None
    raise HarnessError("Oclgrind's library does not load" if in_oclgrind else "no OpenCL driver is installed")


def _binary(request: BuildOpenCl | RunOpenCl) -> Path:
    return Path(request.folder, "oclgrind.bin" if request.oclgrind else "opencl.bin")


@contextlib.contextmanager
def _printed(in_oclgrind: bool) -> Iterator[Callable[[], str]]:
    """Capture stderr, and yield a function that returns what Oclgrind has printed to it."""
    if not in_oclgrind:
        yield lambda: ""
        return
    with tempfile.NamedTemporaryFile() as printed:
        usual = os.dup(2)
        os.dup2(printed.fileno(), 2)
        try:
            yield lambda: Path(printed.name).read_text(errors="replace")
        finally:
            os.dup2(usual, 2)
            os.close(usual)


def _require_launchable(program: Any, kernel: Kernel) -> None:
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
