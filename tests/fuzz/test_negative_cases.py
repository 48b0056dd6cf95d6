import pytest
from fakes import case

from generators.drawing import Drawn
from generators.families import Family
from repro import Draw
from repro.fuzz.failure import _is_invalid_schedule
from repro.model.verdict import Verdict


@pytest.mark.parametrize(
    ("family", "stage", "expected"),
    [
        ("free", "compile", True),
        ("free", "lower", False),
        ("free", "launch", False),
        ("my:own", "compile", False),
    ],
)
def test_only_nvrtcs_slowness_on_our_own_kernels_is_not_investigated(family, stage, expected):
    late = Verdict("fault", "timeout", stage, "deadline", "unknown")
    assert _is_invalid_schedule(late, Drawn(Family(family, None), 0, Draw(case()))) == expected
