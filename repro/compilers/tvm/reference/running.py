"""Compiling a translated function, running it on one set of inputs, and reading its outputs."""

import ctypes
import math
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.reference.statements import CppTranslator, host_dtype
from repro.model.arrays import Array

_MARGIN = 2  # the error is followed along one order of summing, and a schedule may take another
_TIGHT = 16
_CHUNK = 1 << 16  # elements; the temporaries stay in the cache
_FLAGS = ("-std=gnu++17", "-w", "-fPIC", "-shared", "-fwrapv", "-fno-exceptions", "-fno-math-errno")
_LONG_SOURCE = 50_000  # characters. Optimising such a function, as a sort, takes longer than running it
_MOST_BYTES = 6 << 30  # for the cells of all outputs
_REAL = np.dtype([("value", "f8"), ("error", "f8"), ("mass", "f8"), ("grain", "i4"), ("terms", "i4")])
_WRITTEN = np.dtype([("value", "f8"), ("error", "f4"), ("terms", "i4")])
_SUM_FIELDS = [("largest", "f8"), ("error", "f8"), ("excess", "f8"), ("length", "i4")]
_SUM = np.dtype([*_SUM_FIELDS, ("has_inexact_terms", "i4"), ("terms", "f4", 1 << 18)])


@dataclass
class Output:
    """The reference for one output buffer. An element that was not written must keep its initial value."""

    expected: Array
    slack: Array  # each element's absolute tolerance, in float32; infinite where it is not compared
    is_in_place: bool  # its initial values matter
    written: int = 0  # the number of elements
    compared: int = 0  # written elements whose value is known
    tight: int = 0  # written elements whose slack is a small part of their value
    widest: float = 0.0  # the largest finite slack
    largest: float = 0.0  # the largest finite magnitude that was written
    keeps_nan: bool = False  # an unwritten element holds NaN, and so is not compared

    @property
    def is_exact(self) -> bool:
        return not self.widest and not self.keeps_nan and self.compared == self.written

    @property
    def looseness(self) -> float:
        """The widest slack as a share of the largest value."""
        return self.widest and self.widest / max(self.largest, self.widest)

    def differs_from(self, other: "Output") -> Array:
        """Return a mask of the elements that differ by more than the two slacks allow."""
        mine, theirs, slack = self.expected, other.expected, self.slack + other.slack
        with np.errstate(invalid="ignore"):
            is_near = np.abs(mine.astype(float) - theirs.astype(float)) <= slack
        return np.asarray((mine != theirs) & ~(is_near & (slack > 0)))

    def leave_out(self, elements: Array) -> None:
        self.slack[elements] = np.inf
        self.compared -= int(elements.sum())


def _output_of(
    cells: Array, dtype: str, is_read_first: bool, content: Callable[[int], Array], position: int
) -> Output:
    """Turn the cells that a run left into an Output. `content(position)` gives its initial values."""
    output = Output(np.empty(cells.shape, dtype), np.zeros(cells.shape, np.float32), is_read_first)
    flat, expected, slack = (array.reshape(-1) for array in (cells, output.expected, output.slack))
    for start in range(0, flat.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        _convert_chunk(flat[part], expected[part], slack[part], output)
    if output.written < cells.size:
        output.is_in_place = True
        np.copyto(output.expected, content(position), where=cells["terms"] == 0)
        is_nan = np.isnan(output.expected)
        output.expected[is_nan], output.slack[is_nan], output.keeps_nan = 0, np.inf, bool(is_nan.any())
    return output


def _convert_chunk(cells: Array, expected: Array, slack: Array, output: Output) -> None:
    """Fill `expected` and `slack` from these cells, and add to the statistics in `output`."""
    is_written, is_known = cells["terms"] != 0, np.isfinite(cells["error"])
    if "float" not in str(expected.dtype):
        expected[:] = np.where(is_known, cells["value"].view(np.int64), 0).astype(expected.dtype)
    else:
        is_known &= ~np.isnan(cells["value"])
        true = np.where(is_known, cells["value"], 0.0)
        with np.errstate(all="ignore"):
            expected[:] = true
            held = expected.astype(np.float64)
            is_known &= np.isfinite(held) | np.isinf(true)
            bound = np.where(is_known & np.isfinite(true), _MARGIN * cells["error"] + np.abs(held - true), 0)
            if bound.any():
                fraction, exponent = np.frexp(bound)  # rounded up to three bits, it packs small
                coarse = np.ldexp(np.ceil(fraction * 8) / 8, exponent)
                slack[:] = np.where(bound > 0, np.maximum(coarse, 2.0**-126), 0)
                is_known &= np.isfinite(slack)
                output.widest = max(output.widest, float(slack.max(where=is_known, initial=0)))
        output.largest = max(output.largest, float(np.abs(held).max(where=np.isfinite(held), initial=0)))
    if not is_known.all():
        slack[~is_known] = np.inf
    with np.errstate(all="ignore"):
        output.tight += int((is_written & (slack * _TIGHT <= np.abs(expected.astype(np.float32)))).sum())
    output.written += int(is_written.sum())
    output.compared += int((is_written & is_known).sum())


class Notes(ctypes.Structure):
    """What a run observed. It mirrors the struct in numbers.h."""

    _fields_ = tuple(
        (name, ctypes.c_longlong)
        for name in (
            *("work", "met_undefined", "lost_control"),
            *(f"{fault}_{part}" for fault in ("overrun", "invalid") for part in ("site", "index", "extent")),
            *("statement_race_site", "race_site", "collision_site"),
        )
    )


class _Run(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("values", "cells", "is_read_first", "seen", "sums")),
        *((name, ctypes.c_longlong) for name in ("filling", "is_mirrored")),
        ("notes", Notes),
    )


@dataclass(frozen=True)
class HostRun:
    outputs: dict[int, Output]  # by position
    notes: Notes
    seen: Array  # by site, as in coverage.h
    sums: Array  # of _SUM

    @property
    def written(self) -> int:
        return sum(output.written for output in self.outputs.values())

    @property
    def compared(self) -> int:
        """How many of the written elements have a known value."""
        return 0 if self.notes.lost_control else sum(output.compared for output in self.outputs.values())

    @property
    def looseness(self) -> float:
        return max((output.looseness for output in self.outputs.values()), default=0.0)


class CompiledFunction:
    """A translated function, compiled and loaded. It raises Unsupported if that cannot be done.

    `buffers` describe its parameters, as plain data in the form that a Kernel has.
    """

    def __init__(
        self, translated: CppTranslator, buffers: list[dict[str, Any]], compiler: Sequence[str]
    ) -> None:
        self._translated, self._buffers = translated, buffers
        self._cells = {
            at: _REAL if at in translated.read else _WRITTEN
            for at, buffer in enumerate(buffers)
            if buffer["role"] == "output"
        }
        needed = sum(math.prod(buffers[at]["shape"]) * cell.itemsize for at, cell in self._cells.items())
        if needed > _MOST_BYTES:
            raise Unsupported(f"its outputs would take {needed >> 30} GiB; the limit is {_MOST_BYTES >> 30}")
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "reference.so")
            level = "-O2" if len(translated.source) < _LONG_SOURCE else "-O0"
            paths = (f"-I{Path(__file__).parent}", "-o", str(library))
            command = [*compiler, *_FLAGS, level, *paths, "-xc++", "-"]
            done = subprocess.run(command, input=translated.source, capture_output=True, text=True)
            if done.returncode or not library.exists():
                error = done.stderr.partition("error: ")[2].partition("\n")[0] or done.stderr[-300:]
                raise Unsupported(f"the C++ compiler refused its translation: {error}")
            self._run = ctypes.CDLL(str(library)).run

    def run(self, content: Callable[[int], Array], filling: int = 0, is_mirrored: bool = False) -> HostRun:
        """Run it once. `content` gives each buffer's initial values, and `filling` those of allocations.

        With `is_mirrored`, the reductions that may tie run backwards.
        """
        translated, unused = self._translated, np.empty(0)
        given, cells = [unused] * len(self._buffers), [unused] * len(self._buffers)
        for at, buffer in enumerate(self._buffers):
            if at in translated.read:
                given[at] = np.ascontiguousarray(content(at), host_dtype(buffer["dtype"]))
            if at in self._cells:
                cells[at] = np.zeros(buffer["shape"], self._cells[at])
        read_first, seen = np.zeros(len(given), bool), np.zeros(len(translated.sites), np.uint8)
        sums = np.zeros(len(translated.sums), _SUM)
        tables = [np.array([array.ctypes.data for array in row], np.uintp) for row in (given, cells)]
        run = _Run(*(each.ctypes.data for each in (*tables, read_first, seen, sums)), filling, is_mirrored)
        self._run(ctypes.byref(run))
        outputs = {
            at: _output_of(cells[at], self._buffers[at]["dtype"], bool(read_first[at]), content, at)
            for at in self._cells
        }
        return HostRun(outputs, run.notes, seen, sums)
