"""Compiling a translated function, and running it on one set of inputs."""

import ctypes
import math
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from repro.lower.constants import Unsupported
from repro.lower.reference.expressions import Site
from repro.lower.reference.statements import Translator, host_dtype
from repro.model.arrays import Array
from repro.model.cause import Cause

_FLAGS = ("-std=gnu++17", "-w", "-fPIC", "-shared", "-fwrapv", "-fno-exceptions", "-fno-math-errno")
_LONG_SOURCE = 50_000  # characters. Optimising such a function, as a sort, takes longer than running it
_CELL = np.dtype(
    [
        ("value", "f8"),
        ("error", "f8"),
        ("mass", "f8"),
        ("grain", "i4"),
        ("is_written", "i2"),
        ("writer", "i2"),
    ]
)
_MOST_CELLS = 1 << 25  # a GiB
_MARGIN = 2  # the error is followed along one order of summing, and a schedule may take another


class _Notes(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_longlong)
        for name in ("site", "index", "extent", "invalid_site", "met_undefined", "lost_control", "race_site")
    )


@dataclass(frozen=True)
class Result:
    """By the outputs' positions: the right values, and how far off each may be (infinity: not compared)."""

    expected: dict[int, Array]
    slack: dict[int, Array]
    read_first: set[int]  # the outputs that are inputs too
    written: int  # elements
    compared: int
    met_undefined: bool  # a NaN or an overflow
    invalid: Site | None  # where the function does not allow these inputs
    flaw: Cause | None  # it leaves a buffer or races, whatever the inputs

    @property
    def looseness(self) -> float:
        """The widest slack of a compared element, as a share of the largest value in its output."""
        shares = [0.0]
        for position, slack in self.slack.items():
            if widest := float(slack[np.isfinite(slack)].max(initial=0)):
                shares.append(
                    widest / max(float(np.abs(self.expected[position].astype(float)).max()), widest)
                )
        return max(shares)


class Runner:
    """`buffers` are the function's, in a Kernel's form. It raises Unsupported if it cannot run them."""

    def __init__(
        self, translated: Translator, buffers: list[dict[str, Any]], compiler: Sequence[str]
    ) -> None:
        self._sites, self._buffers = translated.expressions.sites, buffers
        if sum(math.prod(b["shape"]) for b in buffers if b["role"] == "output") > _MOST_CELLS:
            raise Unsupported(f"its outputs have over {_MOST_CELLS:,} elements")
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

    def run(self, inputs: Sequence[Array]) -> Result:
        """`inputs` has an array for every buffer: an output may turn out to be read first."""
        given = [np.ascontiguousarray(array, host_dtype(str(array.dtype))) for array in inputs]
        cells = [np.zeros(b["shape"] if b["role"] == "output" else 0, _CELL) for b in self._buffers]
        read_first, notes = ctypes.create_string_buffer(len(given) + 1), _Notes()
        self._run(_addresses(given), _addresses(cells), read_first, ctypes.byref(notes))
        expected, slack, written = {}, {}, 0
        for position, buffer in enumerate(self._buffers):
            if buffer["role"] == "output":
                expected[position], slack[position] = _answer(cells[position], buffer["dtype"])
                written += int(cells[position]["is_written"].sum())
        compared = sum(int(np.isfinite(each).sum()) for each in slack.values())
        return Result(
            expected,
            slack,
            {position for position in expected if read_first.raw[position]},
            written,
            0 if notes.lost_control else compared,
            bool(notes.met_undefined),
            self._sites[notes.invalid_site] if notes.invalid_site else None,
            self._flaw(notes),
        )

    def _flaw(self, notes: _Notes) -> Cause | None:
        if notes.race_site:
            name = self._sites[notes.race_site].words
            detail = f"in one of its own statements, a thread reads an element of {name} that another writes"
            return Cause("workload", "workload", f"one-statement race on {name} in tvmscript", detail)
        if not notes.site:
            return None
        site = self._sites[notes.site]
        verb = "write" if site.writes else "read"
        detail = (
            f"the function itself {verb}s at {notes.index} along {site.words}, whose extent is {notes.extent}"
        )
        return Cause("workload", "workload", f"{verb}-outside in tvmscript", detail)


def _addresses(arrays: Sequence[Array]) -> ctypes.Array[ctypes.c_void_p]:
    return (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))


def _answer(cells: Array, dtype: str) -> tuple[Array, Array]:
    is_known = (cells["is_written"] != 0) & np.isfinite(cells["error"])
    if "float" not in dtype:
        return np.where(is_known, cells["value"].view(np.int64), 0).astype(dtype), np.where(
            is_known, 0, np.inf
        )
    true = np.where(is_known, cells["value"], 0.0)
    with np.errstate(all="ignore"):
        held = true.astype(dtype)
        is_known &= np.isfinite(held) | np.isinf(true)
        slack = _MARGIN * cells["error"] + np.nan_to_num(np.abs(held.astype(np.float64) - true))
        # Rounded up to three bits, it packs small.
        fraction, exponent = np.frexp(slack)
        coarse = np.ldexp(np.ceil(fraction * 8) / 8, exponent)
    return held, np.where(is_known, np.where(slack > 0, np.maximum(coarse, 2.0**-126), 0), np.inf)
