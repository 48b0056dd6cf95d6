"""The `metaschedule` family: samples of MetaSchedule's own CUDA design space."""

import random

from hypothesis import strategies as st

from generators import workloads
from generators.tuner_space import TARGETS
from repro.model.case import Case, Draw
from repro.model.step import Step


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    # MetaSchedule gives no candidate for a dynamic shape.
    op = draw(workloads.operators().filter(lambda op: not getattr(op, "dynamic_batch", False)))
    knobs = {"seed": draw(st.integers(0, 9999))}
    return Draw(Case(op, (Step("sample_design_space", knobs),), draw(TARGETS), scheduled_by_tvm=True), knobs)
