"""The template behind the `tiled` and `pooling` families: from an operator and its knobs to Steps.

`style` is "flat" (a thread for each output), "cross_thread" (threads share a reduction) or "tiles".
docs/families.md lists the knobs.
"""

import math
from collections.abc import Sequence

from generators import tiling
from generators.builder import Builder, Knobs
from repro.model import workloads as w
from repro.model.stages import Stage, main_stage, stages
from repro.model.step import Step

Tunable = w.Conv2d | w.Pooling
OPERANDS = ("data", "weight")
_ELEMENTWISE_THREADS = 32


def axes(op: Tunable) -> tuple[Sequence[str], Sequence[str]]:
    """Return the names of the main stage's spatial and reduction loops, in order."""
    spatial = ("n", "f", "y", "x") if op.layout == "NCHW" else ("n", "y", "x", "f")
    if isinstance(op, w.Conv2d):
        return spatial, ("rc", "ry", "rx") if op.layout == "NCHW" else ("ry", "rx", "rc")
    return spatial, ("ry", "rx")[: len(main_stage(op).reduction)]


def steps(op: Tunable, knobs: Knobs) -> tuple[Step, ...]:
    """Return the template's steps. The stage that `knobs["unbound"]` names, if any, is left unscheduled."""
    b = Builder()
    every, main, unbound = stages(op), main_stage(op), knobs.get("unbound")
    padding, epilogue = every[: every.index(main)], every[every.index(main) + 1 :]
    merged = knobs.get("local") and unbound not in [stage.name for stage in (main, *epilogue)]
    if main.name != unbound:
        block = b.block(main.name)
        spatial, reduction = axes(op)
        loops = b.loops(block, *spatial, *reduction)
        style = {"flat": _flat, "cross_thread": _cross_thread, "tiles": _tiles}[knobs["style"]]
        outermost = style(b, block, loops[:4], loops[4:], epilogue if merged else None, knobs)
        b.auto_unroll(outermost, knobs.get("auto_unroll_max_step", 0), knobs.get("unroll_explicit", False))
    for stage in padding:
        if stage.name != unbound and knobs.get("inline_padding", True):
            b.inline(stage.name)
        elif stage.name != unbound:
            tiling.bind_elementwise(b, stage, _ELEMENTWISE_THREADS)
    for stage in () if merged else epilogue:
        if stage.name != unbound:
            tiling.bind_elementwise(b, stage, _ELEMENTWISE_THREADS)
    return b.steps


# Each style returns its outermost loop. With `merged` None, it sums straight into global memory.
Merged = Sequence[Stage] | None


def _flat(b: Builder, block: str, spatial: list[str], _: list[str], merged: Merged, knobs: Knobs) -> str:
    outermost, thread = tiling.bind_flat(b, spatial, knobs["threads"])
    if merged is not None:
        tiling.accumulate_locally(b, block, thread, merged)
    return outermost


def _cross_thread(
    b: Builder, block: str, spatial: list[str], reduction: list[str], merged: Merged, knobs: Knobs
) -> str:
    threads, outermost = knobs["threads"], b.fuse(spatial, "outputs")
    if not merged and knobs["outputs_per_block"] > 1:
        outermost, row = b.split(outermost, [None, knobs["outputs_per_block"]], "block", "thread")
        b.bind(row, "threadIdx.y")
    b.bind(outermost, "blockIdx.x")
    tiling.fetch_interleaved(b, b.fuse(reduction, "terms"), {"x": threads})
    if last := tiling.merge_epilogue(b, merged or ()):
        b.add("set_scope", block=block, buffer_index=0, storage_scope="shared")
        finish = b.block(last.name)
        b.reverse_compute_at(finish, outermost)
        tiling.fetch_interleaved(b, b.fuse_innermost(finish, 4), {"x": threads})
    return outermost


def _tiles(
    b: Builder, block: str, spatial: list[str], reduction: list[str], merged: Merged, knobs: Knobs
) -> str:
    factors = [knobs[f"tile_{loop}"] for loop in spatial]
    blocks, vthreads, threads, serial = tiling.split_levels(b, spatial, factors, tiling.SPATIAL_LEVELS)
    reduction_factors = [knobs[f"tile_{loop}"] for loop in reduction]
    outer, inner = tiling.split_levels(b, reduction, reduction_factors, ("outer", "inner"))
    b.reorder(*blocks, *vthreads, *threads, *outer, *inner, *serial)
    outermost = b.fuse(blocks, "block")
    vthread, thread = b.fuse(vthreads, "vthread"), b.fuse(threads, "thread")
    tiling.bind_zyx(b, [outermost], [vthread], [thread])
    if merged is not None:
        tiling.accumulate_locally(b, block, thread, merged)
    for index, name in enumerate(OPERANDS):
        if fetch := knobs.get(f"fetch_{name}"):
            shared = tiling.stage_read(b, block, index, name, outer[-1], inner[0] if fetch["local"] else None)
            if fetch["storage_align"]:
                tiling.align_rows(b, shared, *fetch["storage_align"])
            thread_extents = {"x": math.prod(f[2] for f in factors)}
            tiling.fetch_interleaved(b, b.fuse_innermost(shared, 4), thread_extents, fetch["lanes"])
    if knobs.get("decompose_reduction"):
        tiling.initialise_before(b, block, outer[0])
    return outermost
