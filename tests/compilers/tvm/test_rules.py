"""Messages that TVM 0.27 gave for generated schedules."""

import pytest

from repro.compilers.diagnosis import diagnose, normalize

OPERATOR = 'InternalError: Unresolved call ir.Op(span=None, ty=ir.Type(span=None), name="{}", description="")'


@pytest.mark.parametrize(
    ("message", "rule", "blame"),
    [
        (OPERATOR.format("tirx.dma_start_group"), "async-copy-as-dma", None),
        (
            "Check failed: condition_counter() == 0 (1 vs. 0) : Cannot insert syncs inside condition",
            "barrier-in-condition",
            "schedule",
        ),
        (
            "Check failed: value >= 0 (-1 vs. 0) : Cannot unroll non-constant loop",
            "extent-not-constant",
            "schedule",
        ),
        (
            "Check failed: lanes % 2 == 0 (1 vs. 0) : only support even lane for float type with lanes > 4",
            "vector-too-wide",
            "schedule",
        ),
        (
            "Check failed: n_deepest_reduction_loops == reduction_loops.size() (0 vs. 3) : "
            "Cross-thread reduction requires all the reduction-related loops to be the deepest",
            "cross-thread-reduction-refused",
            "schedule",
        ),
        (
            "Check failed: (ptr) is false: Need constant extent for reduce set T.iter_var(threadIdx_y, ...)",
            "cross-thread-reduction-refused",
            "schedule",
        ),
        (
            "ValueError: Check failed: (ancestor_loop->kind == ForKind::kSerial || ancestor_loop->kind == "
            "ForKind::kVectorized) is false: Expect the ancestor loops to be serial or vectorized, got "
            "launch_thread",
            "local-stage-refused",
            "schedule",
        ),
    ],
)
def test_a_message_has_its_rule_and_blame(message, rule, blame):
    found = diagnose(message, "lower")
    assert (found.name, found.blame) == (rule, blame)


def test_the_gist_of_an_operator_is_its_name():
    assert normalize(OPERATOR.format("tirx.ptx_wait_group")) == "Unresolved call tirx.ptx_wait_group"
