"""The handlers of the CPU executor's workers: build a kernel, run it, and judge the run."""

import math
import signal
from pathlib import Path

import msgspec
from msgspec.structs import replace

from repro.devices.cpu import session
from repro.devices.cpu.build import build_program
from repro.devices.cpu.evidence import describe, wmma_alignment_note
from repro.devices.cpu.interpreting import load_into_interpreter
from repro.devices.cpu.messages import HostProgram, PrepareForCpu, RunOnCpu
from repro.devices.cpu.session import Difference, FaultKind, NotLoaded, Report, StopReason
from repro.devices.folder import HOST_PROGRAM, read_kernel
from repro.devices.outputs import compare
from repro.devices.poison import POISONS
from repro.isolate.serving import announce
from repro.model.architectures import shared_bytes_per_block
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation, not_checked

_UNWATCHED = (
    "The outputs are too large for the CPU executor to watch: races on global memory were not checked."
)
_DIFFERENCES = {
    Difference.CONVERSION: "converts a float to an integer that cannot hold it, with no cast",
    Difference.SHIFT: "shifts an integer by its width or more",
}


def prepare(request: PrepareForCpu) -> Observation:
    kernel = read_kernel(request.folder)
    return build_program(kernel, Path(request.folder), request.arch, request.by_tvm, request.quick)


def run(request: RunOnCpu) -> Observation:
    return run_program(read_kernel(request.folder), Path(request.folder), request.seconds)


def run_program(kernel: Kernel, folder: Path, seconds: float = math.inf) -> Observation:
    """Run a prepared kernel and judge it. One that is slower than `seconds` but not hung is `not_checked`.

    Only a kernel that read unwritten memory, or left some in an output, is run from the later poisons.
    """
    announce("load")
    program = msgspec.json.decode((folder / HOST_PROGRAM).read_bytes(), type=HostProgram)
    if program.library is None:
        load_into_interpreter(kernel, program.runtime)
    watched: tuple[str, ...] = ("output", "workspace")
    for poison in POISONS:
        announce("launch")
        try:
            # Watching inputs for races is slow, and pointless unless the kernel writes to one.
            report, memory = session.execute(kernel, program, poison, watched, seconds)
            if report.stop == StopReason.TOO_LARGE:
                watched = ()
                report, memory = session.execute(kernel, program, poison, watched, seconds)
            elif report.input_written and not report.stop:
                report, memory = session.execute(kernel, program, poison, (*watched, "input"), seconds)
        except NotLoaded as error:
            return not_checked(f"the kernel uses {error}, which the CPU executor lacks", "load")
        if program.library is None and report.stop == StopReason.WORK_LIMIT:
            return _run_compiled(kernel, folder, program, seconds)
        announce("compare")
        output = None if report.stop else compare(kernel, memory, poison, program.by_tvm)
        seen = _judge(report, output, kernel, program)
        if seen.outcome != "pass" or not report.read_unwritten:
            break
    seen = _with_notes(seen, () if watched else (_UNWATCHED,))
    return _with_notes(seen, wmma_alignment_note(report.loose_matrix, program))


def _run_compiled(kernel: Kernel, folder: Path, interpreted: HostProgram, seconds: float) -> Observation:
    """Compile and rerun a kernel that turned out too long to interpret."""
    announce("load", starting_up=True)  # the compiler's time is not the kernel's
    built = build_program(kernel, folder, interpreted.arch, interpreted.by_tvm)
    return run_program(kernel, folder, seconds) if built.outcome == "pass" else built


def _with_notes(seen: Observation, notes: tuple[str, ...]) -> Observation:
    return replace(seen, evidence=replace(seen.evidence, notes=(*seen.evidence.notes, *notes)))


def _judge(report: Report, output: Observation | None, kernel: Kernel, program: HostProgram) -> Observation:
    """Return the run's worst fault, or else `output`: the comparison, which a run that stopped lacks."""
    worst = next((kind for kind in FaultKind if report.findings[kind].found), None)
    if worst in (FaultKind.SHARED_RACE, FaultKind.GLOBAL_RACE) and program.waits_on_memory:
        return not_checked(
            "threads wait for each other through memory, and the CPU executor cannot tell what that orders",
            "launch",
        )
    if worst is not None:
        fault = describe(worst, report.findings[worst], kernel, program)
        return _with_notes(fault, _about_the_output(output) if output else ())
    if limit := _exceeded_limit(report, program.arch):
        return limit
    if output is None:
        return not_checked(_why_it_stopped(report, program), "launch")
    # Poison is outside every integer's range, so converting it is the kernel's fault and not the host's.
    if report.difference and not report.read_unwritten:
        return not_checked(
            f"a GPU's result would not be the host's: the kernel {_DIFFERENCES[report.difference]}", "launch"
        )
    return output


def _exceeded_limit(report: Report, arch: str) -> Observation | None:
    rule, allowed = "launch-over-limit", shared_bytes_per_block(arch)
    if report.stop == StopReason.LOCAL_LIMIT:
        message = f"a thread's local arrays take {report.detail} bytes or more; CUDA allows 512 KiB"
    elif report.stop == StopReason.SHARED_LIMIT:
        taken = f"static and dynamic shared memory take {report.detail} bytes or more"
        message = f"{taken}; {arch} allows {allowed}"
        if report.detail <= allowed:
            rule = "shared-limit-not-raised"
            message += ", but only 48 KiB to a launch that does not ask"
    else:
        return None
    return Observation("fault", "launch", rule, Evidence(message))


def _about_the_output(comparison: Observation) -> tuple[str, ...]:
    if comparison.outcome == "pass":
        return ("The output was right in this run, so a GPU may show nothing without compute-sanitizer.",)
    if comparison.outcome == "fault":
        return (f"The output is wrong too: {comparison.evidence.message}.",)
    return ()


def _why_it_stopped(report: Report, program: HostProgram) -> str:
    match StopReason(report.stop):
        case StopReason.WORK_LIMIT:
            return (
                f"the kernel is too long for the CPU executor, or never ends: it showed no fault "
                f"in its first {session.WORK_LIMIT:,} memory accesses"
            )
        case StopReason.TOO_SLOW:
            return "the kernel is too slow for the CPU executor, though its blocks end: raise --timeout"
        case StopReason.UNSUPPORTED:
            return f"the CPU executor does not run {program.unsupported[int(report.detail)]}"
        case StopReason.DIVISION_BY_ZERO:
            return "the kernel divides an integer by zero, which has no defined result on a GPU"
        case StopReason.TWO_SIZES:
            name = program.slots[int(report.detail)].name
            return f"the CPU executor does not run a template that declares {name} with two sizes"
        case StopReason.TOO_LARGE:
            return "the buffers are too large for the CPU executor to watch for races"
        case StopReason.WAITS_FOR_BLOCK:
            return "a block seems to wait for another, and the CPU executor runs one block at a time"
        case StopReason.SIGNAL:
            return f"the kernel raised {signal.Signals(report.detail).name} outside any checked access"
    raise HarnessError("the CPU executor ran out of memory or address space")
