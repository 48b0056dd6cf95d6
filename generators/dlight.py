"""The `dlight` family: the GPU schedules that TVM applies when nothing was tuned."""

import random

from hypothesis import strategies as st

from generators import workloads
from generators.choices import weighted
from generators.tuner_space import TARGETS
from repro.model.case import Case, Draw
from repro.model.step import Step

# The other rules apply to few workloads, and "default" already tries them on those.
_RULES = weighted({"default": 4, "Fallback": 1})


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    op, knobs = draw(workloads.operators()), {"rule": draw(_RULES)}
    return Draw(Case(op, (Step("apply_dlight", knobs),), draw(TARGETS), scheduled_by_tvm=True), knobs)
