"""Compiling a translated function, and running it on one set of inputs."""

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
from repro.compilers.tvm.reference.outputs import Output, output_of
from repro.compilers.tvm.reference.statements import Translator, host_dtype
from repro.model.arrays import Array

_FLAGS = ("-std=gnu++17", "-w", "-fPIC", "-shared", "-fwrapv", "-fno-exceptions", "-fno-math-errno")
_LONG_SOURCE = 50_000  # characters. Optimising such a function, as a sort, takes longer than running it
_MOST_BYTES = 6 << 30  # for the cells of all outputs
_REAL = np.dtype([("value", "f8"), ("error", "f8"), ("mass", "f8"), ("grain", "i4"), ("terms", "i4")])
_WRITTEN = np.dtype([("value", "f8"), ("error", "f4"), ("terms", "i4")])
SUM = np.dtype(
    [
        *((name, "f8") for name in ("largest", "error", "excess")),
        *((name, "i4") for name in ("length", "has_inexact_terms")),
        ("terms", "f4", 1 << 18),
    ]
)


class Notes(ctypes.Structure):
    """As in numbers.h."""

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
class Result:
    outputs: dict[int, Output]  # by position
    notes: Notes
    seen: Array  # by site, as in coverage.h
    sums: Array  # of SUM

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


class Runner:
    """`buffers` are the function's, in a Kernel's form. It raises Unsupported if it cannot run them."""

    def __init__(
        self, translated: Translator, buffers: list[dict[str, Any]], compiler: Sequence[str]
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
            command = [
                *compiler,
                *_FLAGS,
                level,
                f"-I{Path(__file__).parent}",
                "-xc++",
                "-",
                "-o",
                str(library),
            ]
            done = subprocess.run(command, input=translated.source, capture_output=True, text=True)
            if done.returncode or not library.exists():
                error = done.stderr.partition("error: ")[2].partition("\n")[0] or done.stderr[-300:]
                raise Unsupported(f"the C++ compiler refused its translation: {error}")
            self._run = ctypes.CDLL(str(library)).run

    def run(self, content: Callable[[int], Array], filling: int = 0, is_mirrored: bool = False) -> Result:
        """`content` gives what a buffer holds at the start, and `filling` what an allocation does."""
        translated, unused = self._translated, np.empty(0)
        given = [
            np.ascontiguousarray(content(at), host_dtype(buffer["dtype"]))
            if at in translated.read
            else unused
            for at, buffer in enumerate(self._buffers)
        ]
        cells = [
            np.zeros(buffer["shape"], self._cells[at]) if at in self._cells else unused
            for at, buffer in enumerate(self._buffers)
        ]
        read_first, seen = np.zeros(len(given), bool), np.zeros(len(translated.sites), np.uint8)
        sums = np.zeros(len(translated.sums), SUM)
        tables = [np.array([array.ctypes.data for array in row], np.uintp) for row in (given, cells)]
        run = _Run(*(each.ctypes.data for each in (*tables, read_first, seen, sums)), filling, is_mirrored)
        self._run(ctypes.byref(run))
        outputs = {
            at: output_of(cells[at], self._buffers[at]["dtype"], bool(read_first[at]), content, at)
            for at in self._cells
        }
        return Result(outputs, run.notes, seen, sums)
