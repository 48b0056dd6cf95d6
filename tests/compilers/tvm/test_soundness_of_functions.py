"""The rules on loops that nobody scheduled by hand: ready functions, and TVM's own choices."""

import pytest

from repro.check.harness import Harness
from repro.model.case import Case
from repro.model.settings import Settings
from repro.model.step import Step
from repro.model.workloads import (
    AdaptivePool2d,
    Conv2d,
    DepthwiseConv2d,
    GlobalPool2d,
    Pool2d,
    TransposedConv2d,
    TVMScript,
)


@pytest.fixture(scope="module")
def lower():
    with Harness(Settings(jobs=1)) as harness:
        yield lambda case: harness.tvm.lower(case, "sm_90", fresh=False)


ROW_SUMS = """\
@T.prim_func(s_tir=True)
def main(A: T.Buffer((4, 4), "float32"), B: T.Buffer((4,), "float32")):
    for i in T.thread_binding(4, thread="blockIdx.x"):
        for k in {terms}:
            with T.sblock("sum"):
                row, term = T.axis.remap("SR", [i, k])
                with T.init():
                    B[row] = T.float32(0)
                B[row] = B[row] + A[row, term]
"""


@pytest.mark.parametrize(
    ("terms", "rule"),
    [
        ('T.thread_binding(4, thread="blockIdx.y")', "sum reduces over blockIdx.y"),
        ('T.thread_binding(4, thread="vthread.x")', "sum reduces over vthread.x"),
        ("T.vectorized(4)", "sum reduces over vector lanes"),
        ("range(-1)", "the loop k has the extent -1"),
        ('T.thread_binding(i + 1, thread="threadIdx.x")', "that of k (threadIdx.x) varies"),
    ],
)
def test_a_rule_judges_loops_that_no_primitive_makes(lower, terms, rule):
    lowered = lower(Case(TVMScript(ROW_SUMS.format(terms=terms))))
    assert rule in [broken.but for broken in lowered.unsound], lowered.stopped


@pytest.mark.parametrize("terms", ["range(4)", 'T.thread_binding(4, thread="threadIdx.x")'])
def test_a_reduction_may_be_serial_or_across_threads(lower, terms):
    lowered = lower(Case(TVMScript(ROW_SUMS.format(terms=terms))))
    assert lowered.kernel is not None, lowered.stopped
    assert lowered.unsound == ()


@pytest.mark.parametrize(
    "workload",
    [
        Conv2d(1, 4, 4, (4, 4), (3, 3), padding=(1, 1, 1, 1)),
        Conv2d(2, 4, 6, (5, 5), (3, 3), layout="NHWC", groups=2, relu=True),
        TransposedConv2d(1, 2, 4, (3, 3), (3, 3), (2, 2)),
        DepthwiseConv2d(1, 8, (8, 8), (3, 3), dtype="float16", bias=True),
        Pool2d("avg", 1, 4, (8, 8), (3, 3), padding=(1, 1, 1, 1)),
        GlobalPool2d("max", 2, 8, (8, 8)),
        AdaptivePool2d("avg", 1, 4, (6, 6), (3, 3)),
    ],
    ids=lambda workload: type(workload).__name__,
)
def test_no_rule_fires_on_what_tvm_chooses(lower, workload):
    samples = [Step("sample_design_space", {"seed": number}) for number in range(3)]
    for step in (Step("apply_dlight", {"rule": "default"}), *samples):
        lowered = lower(Case(workload, (step,)))
        assert lowered.steps, lowered.stopped
        assert lowered.unsound == ()
