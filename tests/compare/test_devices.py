"""Which device decides a comparison on a machine that has two. Both are fakes."""

import pytest
from fakes import case

from repro.compare.differential import check


@pytest.mark.parametrize(
    ("scripts", "rule", "runs_on_hardware"),
    [
        ({}, None, True),
        ({"host": "races"}, "shared-race", False),
        ({"board": "wrong"}, "wrong-values", True),
        ({"host": "limit"}, None, True),
        ({"host": "large"}, None, True),
    ],
)
def test_a_fault_in_the_source_spares_the_hardware(fake_harness, scripts, rule, runs_on_hardware):
    assert check(fake_harness, case(**scripts)).verdict.rule == rule
    assert bool(fake_harness.device.log) == runs_on_hardware
