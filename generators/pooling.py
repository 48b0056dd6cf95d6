"""The `pooling` family: max and average pools of every kind under tuner-style schedules."""

import random

from hypothesis import strategies as st

from generators import workloads
from generators.choices import weighted
from generators.tuner_space import NEWER_PTX, UNBOUND, tuned
from repro.model.case import Draw

_NEGATIVE_CASES = weighted({None: 47, UNBOUND: 2, NEWER_PTX: 1})
_STYLES = weighted({"flat": 2, "cross_thread": 3, "tiles": 5})
_POOLS = workloads.poolings()


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    negative = draw(_NEGATIVE_CASES)
    return tuned(draw, draw(_POOLS), _STYLES, negative)
