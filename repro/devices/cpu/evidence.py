"""Turning the runtime's fault records into Observations that name the buffer, thread and line."""

import math
import re
import subprocess

from repro.devices.cpu.messages import HostProgram, Slot
from repro.devices.cpu.session import IN_FLIGHT, WRITE, Event, FaultKind, FaultRecord
from repro.model.kernel import Kernel, Launch
from repro.model.verdict import Access, Evidence, Index3, Observation

_RULES = {
    FaultKind.MISALIGNED: "misaligned-access",
    FaultKind.TRAP: "launch-failed",
    FaultKind.WRITE_OUTSIDE: "out-of-bounds-write",
    FaultKind.READ_OUTSIDE: "out-of-bounds-read",
    FaultKind.MISALIGNED_LOCAL: "misaligned-access",
    FaultKind.DIVERGENCE: "barrier-divergence",
    FaultKind.LANE_MISSING: "barrier-divergence",
    FaultKind.LANES_DISAGREE: "barrier-divergence",
    FaultKind.SHARED_RACE: "shared-race",
    FaultKind.GLOBAL_RACE: "global-race",
    FaultKind.INPUT_WRITE: "out-of-bounds-write",  # as the guard bands name it on a GPU
}
_TVM_MARK = "TVM_ENABLE_L2_PREFETCH"
_SITE_BITS = 12  # as in runtime/interpreter/tokens.h


def describe(kind: FaultKind, record: FaultRecord, kernel: Kernel, program: HostProgram) -> Observation:
    launch = kernel.launches[int(record.launch)]
    events = [record.event, *([record.other] if record.other.code else [])]
    lines = _source_lines(program.library, [event.code for event in events], _TVM_MARK in kernel.source)
    accesses = tuple(
        _access(record, event, line, launch, program) for event, line in zip(events, lines, strict=True)
    )
    if kind == FaultKind.LANE_MISSING and record.other.thread >= math.prod(launch.block):
        message = f"{_who(accesses[0])} makes a wmma call in a warp of fewer than 32 threads"
        return Observation("fault", "launch", _RULES[kind], Evidence(message, line=accesses[0].line))
    return Observation("fault", "launch", _RULES[kind], _evidence(kind, record, accesses, program))


def wmma_alignment_note(record: FaultRecord, program: HostProgram) -> tuple[str, ...]:
    """Return a note, if there is one, on a wmma load or store less aligned than CUDA's guide asks."""
    if not record.found:
        return ()
    name, stride = _buffer_name(program.slots[int(record.slot)]), record.bytes
    return (
        f"A wmma call {'stores' if record.event.flags & WRITE else 'loads'} a matrix at byte "
        f"{record.offset} of {name} with a stride of {stride} bytes. CUDA asks for multiples of 32 and 16; "
        f"sm_75 to sm_90 need multiples of {record.event.width} here.",
    )


def _evidence(
    kind: FaultKind, record: FaultRecord, accesses: tuple[Access, ...], program: HostProgram
) -> Evidence:
    access, other = accesses[0], accesses[-1]
    if kind == FaultKind.TRAP:
        in_local = "gives wmma a matrix in local memory, which is compiled into a trap"
        what = in_local if access.width else "fails an assertion or calls __trap"
        return Evidence(f"{_who(access)} {what}", line=access.line)
    if kind == FaultKind.DIVERGENCE:
        message = f"{_who(access)} waits{_where(access)} while thread {other.thread} waits{_where(other)}"
        return Evidence(message, line=access.line)
    if kind in (FaultKind.LANE_MISSING, FaultKind.LANES_DISAGREE):
        how = (
            "does not make"
            if kind == FaultKind.LANE_MISSING
            else "makes with another pointer, stride or layout"
        )
        message = f"{_who(access)} makes a wmma call that thread {other.thread} of its warp {how}"
        return Evidence(message, line=access.line)
    what = f"{access.width}-byte {access.kind} by {_who(access)}"
    if access.buffer is None:
        return Evidence(f"a {what} is outside every buffer", accesses)
    place = f"byte {access.offset} of {access.space} {access.buffer}"
    if kind in (FaultKind.WRITE_OUTSIDE, FaultKind.READ_OUTSIDE):
        return Evidence(f"out of bounds: a {what} at {place}, which has {record.bytes} bytes", accesses)
    if kind == FaultKind.INPUT_WRITE:
        return Evidence(f"the kernel changes an input: a {what} at {place}", accesses)
    if kind in (FaultKind.SHARED_RACE, FaultKind.GLOBAL_RACE):
        earlier = "an unfinished cp.async" if record.other.flags & IN_FLIGHT else f"the {other.kind}"
        message = f"race at {place}: a {what} is not ordered with {earlier} by {_who(other)}{_where(other)}"
        return Evidence(message, accesses)
    notes = []
    start = program.slots[int(record.slot)].offset
    if start is not None and start % min(record.event.width, 16):
        notes.append(
            f"{access.buffer} is declared with too little alignment, and the compiler puts it at byte "
            f"{start} of the block's shared memory."
        )
    elif record.alignment < min(record.event.width, 16):
        notes.append(
            f"{access.buffer} is declared with an alignment of {record.alignment} bytes. Whether a GPU "
            "traps depends on where the compiler happens to put it."
        )
    if kind == FaultKind.MISALIGNED_LOCAL:
        notes.append("A GPU traps only if the compiler leaves this array in memory rather than in registers.")
    return Evidence(f"misaligned address: a {what} at {place}", accesses, notes=tuple(notes))


def _who(access: Access) -> str:
    return f"thread {access.thread} of block {access.block}"


def _where(access: Access) -> str:
    return f" at line {access.line}" if access.line else " elsewhere"


def _access(
    record: FaultRecord, event: Event, line: int | None, launch: Launch, program: HostProgram
) -> Access:
    slot = program.slots[int(record.slot)] if record.slot >= 0 else None
    return Access(
        kind="write" if event.flags & WRITE else "read",
        space=slot.space if slot else None,
        buffer=_buffer_name(slot) if slot else None,
        offset=record.offset if slot else None,
        width=event.width,
        block=_unflatten(event.block, launch.grid),
        thread=_unflatten(event.thread, launch.block),
        function=launch.function,
        line=line,
    )


def _buffer_name(slot: Slot) -> str:
    """Return the slot's name, without the `_ptr` that TVM adds to a shared or local array."""
    return slot.name if slot.space == "global" else re.sub(r"(?<=.)_ptr(?=(_\d+)?$)", "", slot.name)


def _unflatten(number: int, extent: Index3) -> Index3:
    return number % extent[0], number // extent[0] % extent[1], number // (extent[0] * extent[1])


def _source_lines(library: str | None, sites: list[int], from_tvm: bool) -> list[int | None]:
    """Return each site's source line. In TVM's source that is the kernel's, not an inlined helper's."""
    if library is None:
        return [site >> _SITE_BITS for site in sites]
    addresses = [hex(return_address - 1) for return_address in sites]
    command = ["addr2line", "--addresses", "--inlines", "--exe", library, *addresses]
    try:
        output = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return [None] * len(addresses)
    calls = [re.findall(r"kernel\.cu:(\d+)", frames) for frames in re.split(r"(?m)^0x\w+$", output)[1:]]
    return [int(lines[-1 if from_tvm else 0]) if lines else None for lines in calls]
