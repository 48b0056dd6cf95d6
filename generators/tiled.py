"""The `tiled` family: NCHW convolutions under tuner-style schedules."""

import random

from hypothesis import strategies as st

from generators import tuner_template, workloads
from generators.choices import weighted
from generators.tuner_space import NEWER_PTX, UNBOUND, tuned
from repro.model.case import Case, Draw, Target
from repro.model.workloads import Conv2d

_OVERSIZED_CUBIN = "too much shared memory for a cubin"
_OVERSIZED_PTX = "too much shared memory for any GPU, as PTX"
_MISTAKES = weighted({None: 93, UNBOUND: 2, NEWER_PTX: 2, _OVERSIZED_PTX: 2, _OVERSIZED_CUBIN: 1})
_STYLES = weighted({"flat": 1, "tiles": 12, "cross_thread": 1})
_CONVOLUTIONS = workloads.conv2d(workloads.NCHW, workloads.FLOATS, groups=st.just(1))


def cases(batch: random.Random) -> st.SearchStrategy[Draw]:
    return _cases()


@st.composite
def _cases(draw: st.DrawFn) -> Draw:
    mistake = draw(_MISTAKES)
    if mistake in (_OVERSIZED_CUBIN, _OVERSIZED_PTX):
        return _oversized(draw, mistake)
    return tuned(draw, draw(_CONVOLUTIONS), _STYLES, mistake)


def _oversized(draw: st.DrawFn, mistake: str) -> Draw:
    """One block that holds every filter in shared memory: at least 72 KiB, or 324 KiB as PTX."""
    as_ptx = mistake == _OVERSIZED_PTX
    filters, depth = (72 if as_ptx else 16) + 8 * draw(st.integers(0, 2)), 128 + 32 * draw(st.integers(0, 1))
    op = Conv2d(1, depth, filters, (3, 3), (3, 3))
    knobs = {
        "style": "tiles",
        "local": draw(st.booleans()),
        **{f"tile_{axis}": [-1, 1, filters if axis == "f" else 1, 1] for axis in "nfyx"},
        "tile_rc": [-1, depth],
        "tile_ry": [-1, 3],
        "tile_rx": [-1, 3],
        "fetch_weight": {"lanes": 1, "storage_align": None, "local": False},
    }
    target = Target(image="ptx" if as_ptx else "cubin")
    return Draw(Case(op, tuner_template.steps(op, knobs), target), knobs, mistake)
