"""The handlers of an OpenCL worker: find a device, build a kernel, and run it from each poison."""

import contextlib
import functools
import os
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyopencl as cl
from msgspec.structs import replace

from repro.devices.folder import read_kernel, write_kernel
from repro.devices.opencl import oclgrind
from repro.devices.opencl.launching import LoadedProgram, require_launchable
from repro.devices.opencl.messages import BuildOpenCl, FindPlatform, OpenClPlatform, RunOpenCl
from repro.devices.outputs import compare
from repro.devices.poison import POISONS
from repro.isolate.serving import announce
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.machine import Unavailable
from repro.model.verdict import Evidence, Observation, not_checked

# TVM enables these when a kernel has such values, and stops with #error where the device lacks them.
_EXTENSIONS = {"cl_khr_fp16": "float16", "cl_khr_fp64": "float64"}
# Each driver has its own name for the source, and PoCL's is new every time and follows the word "error".
_ERROR = re.compile(r"^(?:\S+:(\d+):\d+: (?:fatal )?error:|error: \S+:(\d+):\d+:)", re.MULTILINE)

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
        require_launchable(program, request.kernel)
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


def read_build_log(log: str) -> Evidence:
    """Return a build log with its file names normalized, so that an error reads alike on every platform."""
    first = _ERROR.search(log)
    message = _ERROR.sub(lambda found: f"kernel.cl({found[1] or found[2]}): error:", log)
    return Evidence(message, line=int(first[1] or first[2]) if first else None)
