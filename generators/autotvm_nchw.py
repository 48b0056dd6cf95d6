"""The `autotvm_nchw` family: AutoTVM's direct template, conv2d_nchw.cuda, and its tutorial's variant."""

import math
import random

from hypothesis import strategies as st

from generators import autotvm, tiling, workloads
from generators.builder import Builder, Knobs
from generators.choices import sometimes, tiles
from generators.tuner_space import SHARED_BYTES, TARGETS, spatial_tiles, unrolling
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES
from repro.model.stages import stages
from repro.model.step import Step
from repro.model.workloads import Conv2d

_REDUCTION = ("rc", "ry", "rx")


def steps(workload: Conv2d, knobs: Knobs) -> tuple[Step, ...]:
    """Return the template's steps. Three-way reduction splits select the tutorial's variant."""
    if not isinstance(workload, Conv2d) or workload.layout != "NCHW" or workload.groups != 1:
        raise InputError("the direct template needs an NCHW conv2d with one group")
    depth = len(autotvm.split_knob(knobs, "tile_rc", 2, 3))
    padding, main, *epilogue = stages(workload)
    b = Builder()
    conv = b.block(main.name, "conv")
    n, f, y, x, *reduction = b.loops(conv, "n", "f", "y", "x", *_REDUCTION)
    factors = [autotvm.split_knob(knobs, f"tile_{axis}", depth) for axis in _REDUCTION]
    names = ("outer", "inner") if depth == 2 else ("outer", "middle", "inner")
    levels = tiling.split_levels(b, reduction, factors, names)
    factors = [autotvm.split_knob(knobs, f"tile_{axis}", 4) for axis in "fyx"]
    tile = autotvm.BlockTiles(b, [f, y, x], factors, [loop for level in levels for loop in level], batch=n)
    tiling.accumulate_locally(b, conv, tile.thread_x, epilogue)
    for index, name in enumerate(("data", "weight")):
        shared = tiling.stage_read(b, conv, index, name, levels[0][-1], levels[1][-1] if depth == 3 else None)
        tiling.fetch_contiguous(b, b.fuse_innermost(shared, 4), tile.threads)
    b.inline(padding.name)
    tiling.initialise_before(b, conv, levels[0][0])
    autotvm.auto_unroll(b, tile.outermost, knobs)
    return b.steps


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    op = draw(workloads.conv2d(workloads.NCHW, groups=st.just(1)))
    knobs = spatial_tiles(draw, dict(zip("fyx", op.output_shape[1:], strict=True)))
    per_channel = math.prod(stages(op)[0].spatial[2:]) + op.out_channels * math.prod(op.window)
    channels = SHARED_BYTES // (per_channel * ITEM_BYTES[op.dtype])
    tutorial = draw(sometimes(25))
    for axis, extent, most in zip(
        _REDUCTION, (op.in_channels, *op.window), (channels, *op.window), strict=True
    ):
        _, inner = tiles(draw, extent, most)
        middle = tiles(draw, inner, inner)[1] if tutorial else None
        knobs[f"tile_{axis}"] = [-1, middle, inner // middle] if middle else [-1, inner]
    chosen = knobs | unrolling(draw, {0: 4, 512: 1, 1500: 1})
    return Draw(Case(op, steps(op, chosen), draw(TARGETS)), chosen)
