"""A cause's damage as data, against the string that files hold."""

import pytest

from repro.model.cause import OPENCL, Cause, Damage


@pytest.mark.parametrize(
    ("kind", "stored", "damage"),
    [
        ("pass", "wrong-elements", Damage("wrong-elements")),
        ("codegen", "too many arguments in function call", Damage("too many arguments in function call")),
        ("codegen", "packed-int8-lanes in OpenCL", Damage("packed-int8-lanes", OPENCL)),
        ("workload", "read-outside in winograd_conv2d", Damage("read-outside", "winograd_conv2d")),
        ("workload", "an error in a call in tvmscript", Damage("an error in a call", "tvmscript")),
    ],
)
def test_a_stored_damage_is_read_and_written_back(kind, stored, damage):
    assert Cause(kind, kind, stored).done == damage
    assert str(damage) == stored
