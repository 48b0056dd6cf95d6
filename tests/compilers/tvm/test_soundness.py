"""Each rule fires on what breaks it, and not on its nearest sound twin or on what TVM itself chooses."""

import pytest
from compilers.tvm.invalid_schedules import CONV, RULES, Conv, write_back_above_the_threads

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


@pytest.mark.parametrize(("schedule", "rule"), RULES, ids=lambda value: getattr(value, "__name__", ""))
def test_a_rule_tells_a_wrong_schedule_from_its_twin(lower, schedule, rule):
    wrong, sound = (lower(Case(CONV, schedule(flag).steps)) for flag in (True, False))
    assert wrong.unsound, wrong.stopped
    assert str(wrong.unsound[0]).startswith(rule)
    assert sound.kernel is not None, sound.stopped
    assert sound.unsound == ()


@pytest.mark.parametrize(("epilogue", "broken"), [("T_add", 0), ("compute", 1)])
def test_a_bias_may_be_fused_into_a_sum_and_a_relu_may_not(lower, epilogue, broken):
    s = Conv(bind=False)
    if epilogue == "compute":
        s.inline("T_add")
    s.add("fuse_reduction_epilogue", reduction_block=s.conv, epilogue_block=s.block(epilogue))
    s.bind(s.f, "blockIdx.x")
    lowered = lower(Case(Conv2d(1, 4, 4, (4, 4), (3, 3), bias=True, relu=bool(broken)), s.steps))
    assert lowered.kernel is not None, lowered.stopped
    rules = [each.rule for each in lowered.unsound]
    assert rules == ["only a linear epilogue can be fused into a reduction"] * broken


def test_a_partial_sum_may_be_cached_in_place(lower):
    s = Conv()
    s.add("decompose_reduction", "init", block=s.conv, loop=s.rc)
    s.add("cache_inplace", "*_", block=s.conv, read_buffer_index=0, storage_scope="local")
    lowered = lower(Case(CONV, s.steps))
    assert lowered.stopped is None or lowered.stopped.stage == "lower"
    assert lowered.unsound == ()


def test_threads_may_store_the_same_value(lower):
    s = Conv()
    s.cached("shared", s.rc)
    lowered = lower(Case(CONV, s.steps))
    assert lowered.kernel is not None
    assert lowered.unsound == ()


def test_a_large_schedule_is_still_judged(lower):
    large = Conv2d(1, 256, 256, (56, 56), (3, 3), padding=(1, 1, 1, 1))
    (broken,) = lower(Case(large, write_back_above_the_threads(True).steps)).unsound
    assert broken.rule.startswith("a local buffer belongs to one thread")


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
