"""The `autotvm_winograd` family: AutoTVM's template conv2d_nchw_winograd.cuda, which has four kernels."""

import random
from collections.abc import Sequence

from hypothesis import strategies as st

from generators import autotvm, tiling, workloads
from generators.builder import Builder, Knobs
from generators.choices import tiles
from generators.tuner_space import TARGETS, spatial_tiles, unrolling
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.stages import Stage, main_stage, stages
from repro.model.step import Step
from repro.model.workloads import WinogradConv2d, WinogradTile

_TRANSFORM_THREADS = 128


def tile_for(height: int) -> WinogradTile:
    """Return the output tile that AutoTVM chooses for an input of this height."""
    return 4 if height % 8 == 0 else 2


def steps(workload: WinogradConv2d, knobs: Knobs) -> tuple[Step, ...]:
    """Return the steps. The knobs tile only the batched GEMM: `tile_y` its filters, `tile_x` its tiles."""
    if not isinstance(workload, WinogradConv2d) or workload.layout != "NCHW":
        raise InputError("the Winograd template needs an NCHW winograd_conv2d")
    b = Builder()
    for constants in "BGA":
        b.inline(constants)
    # Stages are attached before the threads are split off, so that the split guards them too.
    data_pack, items = _pack(b, "data_pack")
    tiling.accumulate_locally(b, data_pack, items[-1], ())
    _keep_in_registers(b, "input_tile", items[-1])
    b.inline("data_pad")
    tiling.bind_flat(b, items, _TRANSFORM_THREADS)
    tiling.bind_flat(b, _pack(b, "kernel_pack")[1], _TRANSFORM_THREADS)
    _product(b, knobs)
    every = stages(workload)
    _inverse(b, workload.tile, every[[stage.name for stage in every].index("conv2d_winograd") :])
    return b.steps


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    op = draw(workloads.winograd_conv2d(workloads.NCHW))
    _, _, filters, tile_count = main_stage(op).spatial
    splits = {"tile_b": [-1, 1, 1, 1], **spatial_tiles(draw, {"y": filters, "x": tile_count})}
    splits["tile_rc"] = tiles(draw, op.in_channels, op.in_channels)
    knobs = splits | unrolling(draw, {0: 4, 128: 1, 1500: 1})
    return Draw(Case(op, steps(op, knobs), draw(TARGETS)), knobs)


def _pack(b: Builder, name: str) -> tuple[str, list[str]]:
    """Unroll a data or filter transform. Return its block, and the loops to give to the threads."""
    block = b.block(name)
    eps, nu, channel, item, r_a, r_b = b.loops(block, "eps", "nu", "channel", "item", "r_a", "r_b")
    b.reorder(channel, item, eps, nu, r_a, r_b)
    _unroll(b, eps, nu, r_a, r_b)
    return block, [channel, item]


def _product(b: Builder, knobs: Knobs) -> None:
    bgemm = b.block("bgemm")
    eps, nu, y, x, rc = b.loops(bgemm, "eps", "nu", "y", "x", "rc")
    points = b.fuse([eps, nu], "b")
    reduction = b.split(rc, autotvm.split_knob(knobs, "tile_rc", 2), "outer", "inner")
    factors = [autotvm.split_knob(knobs, f"tile_{axis}", 4) for axis in "byx"]
    tile = autotvm.BlockTiles(b, [points, y, x], factors, reduction)
    tiling.accumulate_locally(b, bgemm, tile.thread_x, ())
    for index, name in enumerate(("data", "weight")):
        shared = tiling.stage_read(b, bgemm, index, name, reduction[0])
        tiling.fetch_contiguous(b, b.fuse_innermost(shared, 4), tile.threads)
    tiling.initialise_before(b, bgemm, reduction[0])
    autotvm.auto_unroll(b, tile.outermost, knobs)


def _inverse(b: Builder, tile: int, output_stages: Sequence[Stage]) -> None:
    """Schedule the inverse transform, so that each thread computes and writes one output tile."""
    for stage in output_stages[:-1]:
        b.inline(stage.name)
    n, f, y, x = b.loops(b.block(output_stages[-1].name, "output"), "n", "f", "y", "x")
    (y_tile, y_in), (x_tile, x_in) = (b.split(loop, [None, tile], "tile", "in") for loop in (y, x))
    b.reorder(y_tile, x_tile, y_in, x_in)
    inverse = _keep_in_registers(b, "inverse", x_tile)
    _unroll(b, *b.loops(inverse, "vh", "vw", "r_a", "r_b"))
    tiling.bind_flat(b, [n, f, y_tile, x_tile], _TRANSFORM_THREADS)


def _keep_in_registers(b: Builder, name: str, loop: str) -> str:
    block = b.block(name)
    b.add("set_scope", block=block, buffer_index=0, storage_scope="local")
    b.compute_at(block, loop)
    return block


def _unroll(b: Builder, *loops: str) -> None:
    """Unroll the loops, so that the transform's matrices fold into constants."""
    for loop in loops:
        b.add("unroll", loop=loop)
