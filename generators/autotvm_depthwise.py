"""The `autotvm_depthwise` family: AutoTVM's template depthwise_conv2d_nchw.cuda."""

import math
import random

from hypothesis import strategies as st

from generators import autotvm, tiling, workloads
from generators.builder import Builder, Knobs
from generators.tuner_space import SHARED_BYTES, TARGETS, spatial_tiles, unrolling
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES
from repro.model.stages import stages
from repro.model.step import Step
from repro.model.workloads import DepthwiseConv2d


def steps(workload: DepthwiseConv2d, knobs: Knobs) -> tuple[Step, ...]:
    if not isinstance(workload, DepthwiseConv2d) or workload.layout != "NCHW":
        raise InputError("the depthwise template needs an NCHW depthwise_conv2d")
    padding, main, *epilogue = stages(workload)
    b = Builder()
    conv = b.block(main.name, "conv")
    n, f, y, x, ry, rx = b.loops(conv, "n", "f", "y", "x", "ry", "rx")
    factors = [autotvm.split_knob(knobs, f"tile_{axis}", 4) for axis in "fyx"]
    tile = autotvm.BlockTiles(b, [f, y, x], factors, [ry, rx], batch=n, reduction_innermost=True)
    tiling.accumulate_locally(b, conv, tile.thread_x, epilogue)
    for index, name in enumerate(("data", "weight")):
        shared = tiling.stage_read(b, conv, index, name, tile.block_x, tile.thread_x)
        tiling.fetch_interleaved(b, b.fuse_innermost(shared, 4), tile.threads)
    b.inline(padding.name)
    tiling.initialise_before(b, conv, ry)
    autotvm.auto_unroll(b, tile.outermost, knobs)
    return b.steps


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    op = draw(workloads.depthwise_conv2d(workloads.NCHW))
    _, filters, height, width = op.output_shape
    per_filter = (math.prod(stages(op)[0].spatial[2:]) + 2 * math.prod(op.window)) * ITEM_BYTES[op.dtype]
    if filters * per_filter > SHARED_BYTES:  # one filter to a block always fits
        filters = 1
    splits = spatial_tiles(draw, {"f": filters, "y": height, "x": width})
    knobs = splits | unrolling(draw, {0: 4, 256: 1, 1500: 1})
    return Draw(Case(op, steps(op, knobs), draw(TARGETS)), knobs)
