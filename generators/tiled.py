"""The `tiled` family: NCHW convolutions under tuner-style schedules."""

import random

from hypothesis import strategies as st

from generators import tuner_template, workloads
from generators.choices import tiles, weighted
from generators.tuner_space import NEWER_PTX, UNBOUND, tuned
from repro.model.case import Case, Draw, Target
from repro.model.workloads import Conv2d

OVERSIZED_CUBIN = "too much shared memory for a cubin"
OVERSIZED_PTX = "too much shared memory for any GPU, as PTX"
_NEGATIVE_CASES = weighted({None: 90, UNBOUND: 3, NEWER_PTX: 3, OVERSIZED_PTX: 3, OVERSIZED_CUBIN: 1})
_STYLES = weighted({"flat": 1, "tiles": 12, "cross_thread": 1})
_EXTRA = st.integers(0, 3)
_CONVOLUTIONS = workloads.conv2d(workloads.NCHW, workloads.FLOATS, groups=st.just(1))


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    negative = draw(_NEGATIVE_CASES)
    if negative in (OVERSIZED_CUBIN, OVERSIZED_PTX):
        return _oversized(draw, negative)
    return tuned(draw, draw(_CONVOLUTIONS), _STYLES, negative)


def _oversized(draw: st.DrawFn, negative: str) -> Draw:
    """Draw a negative case whose filters take 72 KiB of shared memory or more; as PTX, 324 KiB."""
    as_ptx = negative == OVERSIZED_PTX
    filters = (72 if as_ptx else 16) + 8 * draw(_EXTRA)
    depth, height, width = 128 + 8 * draw(_EXTRA), 1 + draw(_EXTRA), 1 + draw(_EXTRA)
    op = Conv2d(1, depth, filters, (height + 2, width + 2), (3, 3))
    knobs = {
        "style": "tiles",
        "local": draw(st.booleans()),
        "tile_n": [-1, 1, 1, 1],
        "tile_f": [-1, 1, filters, 1],
        "tile_y": tiles(draw, height, 1, 1, height),
        "tile_x": tiles(draw, width, 1, width, 1),
        "tile_rc": [-1, depth],
        "tile_ry": [-1, 3],
        "tile_rx": [-1, 3],
        "fetch_weight": {"lanes": 1, "storage_align": None, "local": False},
    }
    target = Target(image="ptx" if as_ptx else "cubin")
    return Draw(Case(op, tuner_template.steps(op, knobs), target), knobs, negative)
