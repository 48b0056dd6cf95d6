"""From the cells that a run left to what a kernel must leave, and how far off each element may be."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from repro.model.arrays import Array

_MARGIN = 2  # the error is followed along one order of summing, and a schedule may take another
_TIGHT = 16
_BLOCK = 1 << 16  # elements; the temporaries stay in the cache


@dataclass
class Output:
    """An element that was not written is expected to keep its content."""

    expected: Array
    slack: Array  # float32. Infinity: not compared
    is_in_place: bool  # its content at the start matters
    written: int = 0  # elements
    compared: int = 0  # of those
    tight: int = 0  # of those: whose slack is a small part of their value
    widest: float = 0.0  # finite slack
    largest: float = 0.0  # finite magnitude that was written
    keeps_nan: bool = False  # in an element that was not written, and that is therefore not compared

    @property
    def is_exact(self) -> bool:
        return not self.widest and not self.keeps_nan and self.compared == self.written

    @property
    def looseness(self) -> float:
        """The widest slack as a share of the largest value."""
        return self.widest and self.widest / max(self.largest, self.widest)

    def differs_from(self, other: "Output") -> Array:
        """The elements that both know, and that lie further apart than rounding explains."""
        mine, theirs, slack = self.expected, other.expected, self.slack + other.slack
        with np.errstate(invalid="ignore"):
            is_near = np.abs(mine.astype(float) - theirs.astype(float)) <= slack
        return np.asarray((mine != theirs) & ~(is_near & (slack > 0)))

    def leave_out(self, elements: Array) -> None:
        self.slack[elements] = np.inf
        self.compared -= int(elements.sum())


def output_of(
    cells: Array, dtype: str, is_read_first: bool, content: Callable[[int], Array], position: int
) -> Output:
    output = Output(np.empty(cells.shape, dtype), np.zeros(cells.shape, np.float32), is_read_first)
    flat, expected, slack = (array.reshape(-1) for array in (cells, output.expected, output.slack))
    for start in range(0, flat.size, _BLOCK):
        part = slice(start, start + _BLOCK)
        _settle(flat[part], expected[part], slack[part], output)
    if output.written < cells.size:
        output.is_in_place = True
        np.copyto(output.expected, content(position), where=cells["terms"] == 0)
        is_nan = np.isnan(output.expected)
        output.expected[is_nan], output.slack[is_nan], output.keeps_nan = 0, np.inf, bool(is_nan.any())
    return output


def _settle(cells: Array, expected: Array, slack: Array, output: Output) -> None:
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
