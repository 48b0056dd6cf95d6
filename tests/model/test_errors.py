"""An error of the harness in one line."""

import pytest

from repro.check.recovery import twice
from repro.model.errors import CaseError, InputError
from repro.model.settings import Settings


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (
            InputError("TVM cannot parse it: no T.foo\n 3 | T.foo()\n   | ^^^^^^^"),
            "TVM cannot parse it: no T.foo",
        ),
        (ZeroDivisionError("by zero"), "ZeroDivisionError: by zero"),
    ],
)
def test_the_reason_for_skipping_a_case_is_the_line_that_names_the_error(error, reason):
    def fail():
        raise error

    with pytest.raises(CaseError) as raised:
        twice(fail)
    assert raised.value.reason == reason


def test_a_folder_given_as_the_interpreter_gets_a_hint(tmp_path):
    with pytest.raises(InputError, match="give its bin/python"):
        Settings(tvm_python=str(tmp_path))
