"""Schedules that TVM chooses itself, as primitive steps."""

import pytest

from repro.model import workloads as w
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.errors import InputError
from repro.model.primitives import EXPANDED
from repro.model.step import Step

CONV = w.Conv2d(1, 4, 8, (4, 4), (2, 2), bias=True)


def dlight(op, rule="default"):
    return Case(op, (Step("apply_dlight", {"rule": rule}),), scheduled_by_tvm=True)


def sample(op, seed):
    return Case(op, (Step("sample_design_space", {"seed": seed}),), scheduled_by_tvm=True)


def lower(harness, case):
    return harness.tvm.lower(case, "sm_90", fresh=False)


@pytest.mark.parametrize(
    "case",
    [
        dlight(CONV),
        dlight(w.GlobalPool2d("max", 1, 1, (1, 1))),
        dlight(w.TransposedConv2d(1, 2, 2, (2, 3), (2, 2), (2, 1), dtype="int8"), "Fallback"),
        sample(w.DepthwiseConv2d(1, 4, (4, 4), (2, 2), layout="NHWC"), 0),
        sample(w.WinogradWeightTransform(4, 3, 4), 1),
    ],
)
def test_the_expanded_steps_replay_to_the_same_right_kernel(repro_harness, case):
    checked = repro_harness.check(case, cells=[FORK])
    assert (checked.verdict.outcome, checked.verdict.unsound) == ("pass", ()), checked.verdict.evidence
    assert not EXPANDED & {step.op for step in checked.case.steps}
    assert lower(repro_harness, checked.case).kernel.source == checked.kernel.source


def test_the_seed_alone_decides_the_sample(repro_harness):
    first, again, other = (lower(repro_harness, sample(CONV, seed)).steps for seed in (-1, -1, 7))
    assert first == again != other
    assert "decompose_reduction" in {step.op for step in first}  # a postprocessor's work


def test_a_rule_that_does_not_apply_is_not_checked(repro_harness):
    verdict = repro_harness.check(dlight(w.GlobalPool2d("max", 1, 4, (4, 4)), "Matmul")).verdict
    assert verdict.outcome == "not_checked"
    assert "does not apply" in verdict.reason


def test_an_unknown_rule_is_bad_input(repro_harness):
    with pytest.raises(InputError, match="default or one of Matmul"):
        repro_harness.check(dlight(CONV, "__class__"))
