"""The `autotvm_nhwc` family: AutoTVM's template conv2d_nhwc.gpu, the one that vectorises and pads rows."""

import random

from hypothesis import strategies as st

from generators import autotvm, tiling, workloads
from generators.builder import Builder, Knobs
from generators.choices import weighted
from generators.tuner_space import TARGETS
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.stages import stages
from repro.model.step import Step
from repro.model.workloads import Conv2d

_ROW_PADDING = 8
_CONVOLUTIONS = workloads.conv2d(
    workloads.NHWC,
    workloads.FLOATS,
    groups=st.just(1),
    batches=weighted({1: 1, 2: 1, 8: 3}),
    channels=weighted({4: 1, 3: 1, 8: 2, 16: 3, 32: 2}),
    positions=st.integers(1, 3),
)
_KNOBS = st.fixed_dictionaries(
    {
        "tile_n": weighted({2: 4, 4: 2, 8: 1}),
        "num_thread_n": weighted({4: 4, 8: 2, 16: 1}),
        "num_thread_c": weighted({4: 4, 8: 2, 16: 1}),
        "vthread_n": weighted({1: 3, 2: 1}),
        "vthread_c": weighted({1: 3, 2: 1}),
        "step": st.sampled_from([16, 3, 32, 64]),
    }
)
# (tile_c, vectorize). Their product is the accumulator's lanes, and CUDA has no type for 16 floats.
_LANES = weighted({(2, 1): 3, (2, 2): 5, (4, 1): 3, (8, 1): 1, (4, 2): 1, (2, 4): 1})


def steps(workload: Conv2d, knobs: Knobs) -> tuple[Step, ...]:
    """Return the template's steps. `vectorize` is optional, since old records lack that knob."""
    if not isinstance(workload, Conv2d) or workload.layout != "NHWC" or workload.groups != 1:
        raise InputError("the NHWC template needs an NHWC conv2d with one group")
    batch_tile, channel_tile = (
        [-1, *(autotvm.value_knob(knobs, f"{level}_{axis}") for level in ("vthread", "num_thread", "tile"))]
        for axis in "nc"
    )
    step, lanes = autotvm.value_knob(knobs, "step"), autotvm.value_knob(knobs, "vectorize", 1)
    data_row, weight_row = step + _ROW_PADDING, autotvm.tile_size(channel_tile) + _ROW_PADDING
    channel_tile[-1] *= lanes
    thread_extents = {"y": batch_tile[2], "x": channel_tile[2]}

    padding, main, *epilogue = stages(workload)
    b = Builder()
    conv = b.block(main.name, "conv")
    n, y, x, f, ry, rx, rc = b.loops(conv, "n", "y", "x", "f", "ry", "rx", "rc")
    levels = tiling.split_levels(b, [n, f], [batch_tile, channel_tile], tiling.SPATIAL_LEVELS)
    (n_block, f_block), vthreads, threads, serial = levels
    rc_outer, rc_inner = b.split(rc, [None, step], "outer", "inner")
    b.reorder(x, n_block, f_block, y, *vthreads, *threads, rc_outer, ry, rx, rc_inner, *serial)
    tiling.bind_zyx(b, [f_block, n_block, x], vthreads, threads)
    write_back = tiling.accumulate_locally(b, conv, threads[-1], epilogue)
    if lanes > 1:
        (channels,) = b.loops(write_back, "write_back_f")
        b.add("vectorize", loop=b.split(channels, [None, lanes], "serial", "lanes")[1])

    data = tiling.stage_read(b, conv, 0, "data", rx, rc_inner)
    weight = tiling.stage_read(b, conv, 1, "weight", rx, rc_inner)
    tiling.align_rows(b, data, data_row - 1, data_row)
    tiling.fetch_interleaved(b, b.fuse_innermost(data, 4), thread_extents)  # its height and width are 1
    tiling.align_rows(b, weight, weight_row - 1, weight_row)
    tiling.fetch_interleaved(b, b.fuse_innermost(weight, 2), thread_extents, lanes)
    b.inline(padding.name)
    b.add("vectorize", loop=serial[-1])
    tiling.initialise_before(b, conv, rc_outer)
    return b.steps


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    op, knobs = draw(_CONVOLUTIONS), draw(_KNOBS)
    knobs["tile_c"], knobs["vectorize"] = draw(_LANES)
    return Draw(Case(op, steps(op, knobs), draw(TARGETS)), knobs)
