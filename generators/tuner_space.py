"""Drawing knobs and targets for `generators.tuner_template`, within the hardware's limits."""

import math
from collections.abc import Mapping
from typing import Any

from hypothesis import strategies as st

from generators import tuner_template
from generators.choices import sometimes, tiles, weighted
from generators.tuner_template import OPERANDS, Tunable, axes
from repro.model import workloads as w
from repro.model.case import Case, Draw, Target
from repro.model.kernel import ITEM_BYTES
from repro.model.stages import main_stage, stages

UNBOUND = "a stage left unbound"
NEWER_PTX = "PTX for a newer GPU"

SHARED_BYTES = 47 * 1024  # a cubin's 48 KiB, less room to align each array
# sm_75 is the oldest architecture of CUDA 13, so its PTX loads on any device.
TARGETS = weighted({Target(): 6, Target(image="ptx"): 2, Target("sm_75", "ptx"): 1})
# Far below CUDA's 1024: these keep a case quick, since TVM copies the kernel's body for each virtual thread.
_THREADS, _VTHREADS, _SERIAL = 256, 4, 16
_THREAD_COUNTS = weighted({1: 1, 2: 1, 3: 1, 4: 2, 8: 2, 16: 2, 32: 4, 64: 2, 128: 1})
_LANES = weighted({1: 4, 2: 5, 3: 1, 4: 5, 8: 1})
_ALIGNMENTS = st.tuples(st.sampled_from([8, 16, 32]), weighted({1: 4, 2: 2, 4: 1, 8: 1}))


def tuned(draw: st.DrawFn, op: Tunable, styles: st.SearchStrategy[str], negative: str | None) -> Draw:
    """Draw knobs and a target for `op`. With `negative`, the case is wrong on purpose in that way."""
    knobs = _knobs(draw, op, "flat" if main_stage(op).nested else draw(styles))
    if negative == UNBOUND:
        knobs["unbound"] = draw(st.sampled_from([stage.name for stage in stages(op)]))
    target = Target("newer", "ptx") if negative == NEWER_PTX else draw(TARGETS)
    return Draw(Case(op, tuner_template.steps(op, knobs), target), knobs, negative)


def spatial_tiles(draw: st.DrawFn, extents: Mapping[str, int]) -> dict[str, list[int]]:
    """Draw `tile_<axis>` for each axis, as a perfect four-way split. The last axis is served first."""
    knobs, left = {}, [_VTHREADS, _THREADS, _SERIAL]
    for axis in reversed(list(extents)):
        _, thread, serial, vthread = tiles(draw, extents[axis], left[1], left[2], left[0])
        knobs[f"tile_{axis}"] = [-1, vthread, thread, serial]
        left = [left[0] // vthread, left[1] // thread, left[2] // serial]
    return dict(reversed(knobs.items()))


def unrolling(draw: st.DrawFn, max_steps: Mapping[int, int]) -> dict[str, int]:
    max_step = draw(weighted(max_steps))
    return {"auto_unroll_max_step": max_step, "unroll_explicit": draw(st.integers(0, 1)) if max_step else 0}


def shared_tiles(op: Tunable, knobs: Mapping[str, Any]) -> list[w.Shape]:
    """Return the shape of each operand's tile in one iteration of the outer reduction loops."""
    n, f, y, x = (math.prod(knobs[f"tile_{axis}"][1:]) for axis in "nfyx")
    ry, rx = knobs["tile_ry"][1], knobs["tile_rx"][1]
    if isinstance(op, w.Conv2d | w.Pool2d):
        stride, dilation = op.stride, op.dilation
    else:
        stride, dilation = (main_stage(op).reduction[0], main_stage(op).reduction[1]), (1, 1)
    size = (y - 1) * stride[0] + w.span(ry, dilation[0]), (x - 1) * stride[1] + w.span(rx, dilation[1])
    if not isinstance(op, w.Conv2d):
        return [w.laid_out(op.layout, n, f, size)]
    rc = knobs["tile_rc"][1]
    return [w.laid_out(op.layout, n, rc, size), (f, rc, ry, rx) if op.layout == "NCHW" else (ry, rx, rc, f)]


def _knobs(draw: st.DrawFn, op: Tunable, style: str) -> dict[str, Any]:
    main = main_stage(op)
    knobs: dict[str, Any] = {"style": style, "inline_padding": not draw(sometimes(20))}
    knobs["local"] = not main.nested and draw(sometimes(70))
    if style == "tiles":
        spatial, reduction = axes(op)
        knobs |= spatial_tiles(draw, dict(zip(spatial, main.spatial, strict=True)))
        for axis, extent in zip(reduction, main.reduction, strict=True):
            knobs[f"tile_{axis}"] = tiles(draw, extent, extent)
        for name, shape in zip(OPERANDS, shared_tiles(op, knobs), strict=False):
            knobs[f"fetch_{name}"] = _fetch(draw, shape, ITEM_BYTES[op.dtype])
        knobs["decompose_reduction"] = draw(st.booleans())
    else:
        lone_output = style == "flat" and math.prod(main.spatial) == 1  # spare threads would all write it
        knobs["threads"] = 1 if lone_output else draw(_THREAD_COUNTS)
    if style == "cross_thread":
        knobs["outputs_per_block"] = draw(weighted({1: 3, 2: 1, 4: 1}))
    return knobs | unrolling(draw, {0: 6, 16: 2, 64: 1, 512: 1})


def _fetch(draw: st.DrawFn, shape: w.Shape, item_bytes: int) -> dict[str, Any] | None:
    """Draw how an operand passes through shared memory. None if it does not, or would not fit."""
    if not draw(sometimes(85)):
        return None
    lanes = draw(_LANES)
    if draw(sometimes(80)):  # as a tuner would: vectors that do not straddle rows, of at most 16 bytes
        lanes = math.gcd(shape[-1], lanes, 16 // item_bytes)
    elif (lanes, item_bytes) == (3, 2):  # CUDA has no vector of three halves
        lanes = 2
    align = list(draw(_ALIGNMENTS)) if draw(sometimes(50)) else None
    row = shape[-1] + (align[0] if align else 0)
    if math.prod(shape[:-1]) * row * item_bytes > SHARED_BYTES // len(OPERANDS):
        return None
    return {"lanes": lanes, "storage_align": align, "local": draw(sometimes(25))}
