"""Each case has exactly one Compiler."""

import pytest

from repro.check.harness import Harness
from repro.check.recovery import known_good
from repro.compilers.raw import RawKernels
from repro.compilers.tvm.compiler import Tvm
from repro.compilers.tvm.environment import KNOWN_GOOD_CONVOLUTION
from repro.model.case import Case
from repro.model.settings import Settings
from repro.model.workloads import SavedFunction


@pytest.mark.parametrize(
    ("case", "kind"),
    [(KNOWN_GOOD_CONVOLUTION, Tvm), (Case(SavedFunction("{}")), Tvm), (known_good("cuda"), RawKernels)],
)
def test_exactly_one_compiler_accepts_a_case(case, kind):
    with Harness() as harness:
        assert [type(each) for each in harness.compilers if each.accepts(case)] == [kind]


def test_a_raw_kernel_is_checked_where_there_is_no_tvm():
    with Harness(Settings(executor="cpu", tvm_python="/bin/false")) as harness:
        verdict = harness.check(known_good("cuda")).verdict
    assert verdict.outcome == "pass" and "tvm" not in verdict.ran_on
