"""What AutoTVM's four CUDA templates share: reading their knobs, and tiling the output."""

import math
from collections.abc import Sequence
from typing import Any

from generators import tiling
from generators.builder import Builder, Knobs
from repro.model.errors import InputError


def split_knob(knobs: Knobs, name: str, *lengths: int) -> list[int]:
    """Return a split knob's factors, outer to inner. The first is -1: it follows from the others."""
    factors = _knob(knobs, name)
    usable = isinstance(factors, list | tuple) and len(factors) in lengths
    if not usable or not all(type(factor) is int and factor > 0 for factor in factors[1:]):
        counts = " or ".join(map(str, lengths))
        raise InputError(f"the knob {name} needs {counts} positive factors, not {repr(factors)[:60]}")
    return [-1, *factors[1:]]


def value_knob(knobs: Knobs, name: str, default: int | None = None, least: int = 1) -> int:
    value = _knob(knobs, name) if default is None else knobs.get(name, default)
    if not isinstance(value, int) or value < least:
        raise InputError(f"the knob {name} needs an integer of at least {least}, not {repr(value)[:60]}")
    return int(value)


def auto_unroll(b: Builder, loop: str, knobs: Knobs) -> None:
    max_step, explicit = (
        value_knob(knobs, name, 0, 0) for name in ("auto_unroll_max_step", "unroll_explicit")
    )
    b.auto_unroll(loop, max_step, bool(explicit))


class BlockTiles:
    """Splits three output axes four ways, binds them to z, y and x, and puts `reduction` in a thread."""

    def __init__(
        self,
        b: Builder,
        axes: Sequence[str],
        factors: Sequence[Sequence[int]],
        reduction: Sequence[str],
        batch: str | None = None,
        reduction_innermost: bool = False,
    ) -> None:
        blocks, vthreads, threads, serial = tiling.split_levels(b, axes, factors, tiling.SPATIAL_LEVELS)
        inside = (*serial, *reduction) if reduction_innermost else (*reduction, *serial)
        b.reorder(*blocks, *vthreads, *threads, *inside)
        if batch:
            blocks[0] = b.fuse([batch, blocks[0]], "batch_block")
        tiling.bind_zyx(b, blocks, vthreads, threads)
        self.outermost, self.block_x, self.thread_x = blocks[0], blocks[-1], threads[-1]
        self.threads = {axis: split[2] for axis, split in zip("zyx", factors, strict=True)}


def tile_size(factors: Sequence[int]) -> int:
    """Return the extent that one iteration of a split's outermost loop covers."""
    return math.prod(factors[1:])


def _knob(knobs: Knobs, name: str) -> Any:
    if name not in knobs:
        raise InputError(f"the knob {name} is missing")
    return knobs[name]
