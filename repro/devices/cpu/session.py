"""The ctypes binding of the C++ runtime."""

import contextlib
import ctypes
import enum
import functools
import math
import re
import threading
import time
from collections.abc import Collection, Iterator
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p
from typing import Any

import numpy as np

from repro.devices.cpu.messages import HostProgram
from repro.devices.cuda.toolchain.options import uses_fast_math
from repro.devices.poison import Poison, initial_memory
from repro.isolate.serving import announce
from repro.model.architectures import STATIC_SHARED_BYTES, raises_shared_limit, shared_bytes_per_block
from repro.model.arrays import Array
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel, Launch, Scalar

WORK_LIMIT = 1_500_000_000  # memory accesses; a count, so that the verdict is the same on every machine
_POLL_SECONDS = 0.1


# These mirror runtime/report.h.
class FaultKind(enum.IntEnum):
    MISALIGNED = 0
    TRAP = 1
    WRITE_OUTSIDE = 2
    READ_OUTSIDE = 3
    MISALIGNED_LOCAL = 4
    DIVERGENCE = 5
    LANE_MISSING = 6
    LANES_DISAGREE = 7
    SHARED_RACE = 8
    GLOBAL_RACE = 9
    INPUT_WRITE = 10


class StopReason(enum.IntEnum):
    FINISHED = 0
    FAULTED = 1
    WORK_LIMIT = 2
    UNSUPPORTED = 3
    DIVISION_BY_ZERO = 4
    SIGNAL = 5
    NO_MEMORY = 6
    SHARED_LIMIT = 7
    TWO_SIZES = 8
    TOO_LARGE = 9
    LOCAL_LIMIT = 10
    WAITS_FOR_BLOCK = 11
    TOO_SLOW = 12


class Difference(enum.IntEnum):
    NONE = 0
    CONVERSION = 1
    SHIFT = 2


WRITE, IN_FLIGHT = 1, 8


def _integers(names: str) -> list[tuple[str, Any]]:
    return [(name, c_int64) for name in names.split()]


class Event(ctypes.Structure):
    _fields_ = _integers("code block thread flags width")


class FaultRecord(ctypes.Structure):
    _fields_ = (*_integers("found launch slot offset bytes alignment"), ("event", Event), ("other", Event))


class Report(ctypes.Structure):
    _fields_ = (
        *_integers("stop detail input_written read_unwritten difference blocks_done is_out_of_time"),
        ("findings", FaultRecord * len(FaultKind)),
        ("loose_matrix", FaultRecord),
    )


class NotLoaded(Exception):
    """The kernel's library uses something that the host lacks."""


def read_kernels(runtime: str, source: str) -> str | None:
    """Load kernels into the interpreter. Return a listing of their arrays and functions, or None."""
    listing = _runtime(runtime).repro_read(source.encode())
    return None if listing is None else str(listing.decode())


def execute(
    kernel: Kernel, program: HostProgram, poison: Poison, watched: Collection[str], seconds: float = math.inf
) -> tuple[Report, dict[str, Array]]:
    """Run every launch, and return the runtime's report and the buffers. No block begins after `seconds`.

    Races are looked for in the buffers whose roles are `watched`.
    """
    runtime, report = _runtime(program.runtime), Report()
    # The compiler does not say how a 32-byte value is aligned: CUDA's vectors to 16, a user's struct to less.
    alignment_of_32 = 16 if re.search(r"(long|double)4", kernel.source) else 1
    try:
        error = runtime.repro_open(
            program.library and program.library.encode(),
            ctypes.byref(report),
            len(program.slots),
            WORK_LIMIT if program.library else min(WORK_LIMIT, program.work_to_interpret),
            alignment_of_32,
            program.dynamic_alignment,
            poison.in_floats,
            poison.in_integers,
            uses_fast_math(kernel.source),
        )
        if error and b"undefined symbol" in error:
            raise NotLoaded(error.decode(errors="replace").rpartition(": ")[2])
        if error:
            raise HarnessError(f"the kernel's host library does not load: {error.decode(errors='replace')}")
        memory, addresses = initial_memory(kernel, poison), {}
        slots = list(enumerate(kernel.buffers, len(program.slots) - len(kernel.buffers)))
        for slot, buffer in slots:
            if not report.stop:
                is_input = buffer.role == "input"
                addresses[buffer.name] = runtime.repro_global(
                    slot, buffer.nbytes, buffer.role in watched, is_input, buffer.misalignment
                )
            if report.stop:
                return report, {}
            ctypes.memmove(addresses[buffer.name], memory[buffer.name].ctypes.data, buffer.nbytes)
        with _announcing_progress(report, seconds):
            for launch in kernel.launches:
                if not report.stop:
                    _launch(runtime, program, launch, addresses)
        for slot, buffer in slots:
            if buffer.role == "output":
                ctypes.memmove(memory[buffer.name].ctypes.data, addresses[buffer.name], buffer.nbytes)
                report.read_unwritten |= runtime.repro_left_unwritten(slot)
        if report.findings[FaultKind.INPUT_WRITE].found:  # a write that is later undone is harmless
            report.findings[FaultKind.INPUT_WRITE].found = any(
                ctypes.string_at(addresses[b.name], b.nbytes) != memory[b.name].tobytes()
                for b in kernel.buffers
                if b.role == "input"
            )
        return report, memory
    finally:
        runtime.repro_close()


@contextlib.contextmanager
def _announcing_progress(report: Report, seconds: float) -> Iterator[None]:
    """Restart the worker's deadline while blocks keep ending: such a kernel is slow, and not hung."""
    ended, give_up = threading.Event(), time.monotonic() + seconds

    def watch() -> None:
        blocks = 0
        while not ended.wait(_POLL_SECONDS):
            report.is_out_of_time = time.monotonic() > give_up
            if report.blocks_done > blocks:
                blocks = report.blocks_done
                announce("launch")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _launch(runtime: ctypes.CDLL, program: HostProgram, launch: Launch, addresses: dict[str, int]) -> None:
    values = [
        _scalar(argument) if isinstance(argument, Scalar) else c_void_p(addresses[argument])
        for argument in launch.arguments
    ]
    keeps_default = launch.dynamic_shared_bytes and not raises_shared_limit(launch, program.by_tvm)
    runtime.repro_launch(
        program.functions.index(launch.function),
        (c_void_p * len(values))(*map(ctypes.addressof, values)),
        (c_uint * 3)(*launch.grid),
        (c_uint * 3)(*launch.block),
        launch.dynamic_shared_bytes,
        STATIC_SHARED_BYTES if keeps_default else shared_bytes_per_block(program.arch),
    )


def _scalar(scalar: Scalar) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(np.array(scalar.number).astype(scalar.dtype).tobytes(), 16)


@functools.cache
def _runtime(path: str) -> ctypes.CDLL:
    try:
        runtime = ctypes.CDLL(path)
    except OSError as error:
        raise HarnessError(f"the CPU runtime does not load; delete it to have it rebuilt: {error}") from None
    runtime.repro_open.argtypes = (c_char_p, c_void_p, c_size_t, c_int64, c_size_t, c_size_t, *[c_int] * 3)
    runtime.repro_open.restype = c_char_p
    runtime.repro_read.argtypes, runtime.repro_read.restype = (c_char_p,), c_char_p
    runtime.repro_global.argtypes = (c_size_t, c_size_t, c_int, c_int, c_size_t)
    runtime.repro_left_unwritten.argtypes = (c_size_t,)
    runtime.repro_global.restype = c_void_p
    runtime.repro_launch.argtypes = (c_int, c_void_p, c_void_p, c_void_p, c_size_t, c_size_t)
    return runtime
