"""A verdict as someone reads it who has not read the manual."""

import pytest

from repro.model.cause import Cause
from repro.model.verdict import CellResult, Evidence, Verdict
from repro.render.verdicts import details, error_line, headline

ERROR = "AttributeError: 'FloorDiv' object has no attribute 'value'"
NORMALIZED = "_ object has no attribute _"


def cell(start, parent, fault=None, runs=1, failures=None):
    failures = runs * bool(fault) if failures is None else failures
    return CellResult(start, parent, "fault" if fault else "pass", fault, runs=runs, failures=failures)


AFTER_CUDA = cell("fork", "cuda", "init_after_fork")


def test_a_compiler_error_is_shown_as_it_was_printed_and_only_once():
    verdict = Verdict(
        "fault",
        fault="compiler_error",
        stage="schedule",
        blame="compiler",
        rule=NORMALIZED,
        signature=f"compiler_error: {NORMALIZED}",
        cause=Cause("rule", "dlight.gpu.GEMV", NORMALIZED),
        evidence=Evidence(ERROR),
        advice="Report it.",
        ran_on={"tvm": "0.27"},
    )
    text = f"{headline(verdict)}\n{details(verdict, next_steps=[('fix', 'a command')])}"
    assert text.startswith(f"FAULT compiler_error: {ERROR}\n")
    assert text.count(ERROR) == 1 and NORMALIZED not in text and "dlight.gpu.GEMV" in text
    assert [line.split()[0] for line in text.splitlines()[1:]] == ["cause", "blame", "advice", "fix", "ran"]


@pytest.mark.parametrize(
    ("message", "line"),
    [
        (f"{ERROR}\n  more", ERROR),
        (
            "ScheduleError: An error occurred\nThe IR is:\n@T.prim_func\nError message: No loop\n",
            "Error message: No loop",
        ),
        (
            'a.cu(3): warning #177-D: unused\na.cu(9): error: "x" is undefined\n',
            'a.cu(9): error: "x" is undefined',
        ),
        ("", ""),
    ],
)
def test_the_line_that_says_what_is_wrong(message, line):
    assert error_line(message) == line


@pytest.mark.parametrize(
    ("cells", "fault", "is_shown"),
    [
        ([cell("fork", "clean"), cell("spawn", "clean"), AFTER_CUDA], None, False),
        (
            [cell("fork", "clean", "data_race"), cell("spawn", "clean", "data_race"), AFTER_CUDA],
            "data_race",
            False,
        ),
        (
            [cell("fork", "clean", "data_race"), CellResult("fork", "cuda", "not_checked", None, 0, 0)],
            "data_race",
            False,
        ),
        ([cell("fork", "clean", "data_race"), cell("spawn", "clean")], "data_race", True),
        ([cell("fork", "clean", "data_race", runs=5, failures=2)], "data_race", True),
        ([cell("fork", "clean"), AFTER_CUDA], "init_after_fork", True),
    ],
)
def test_the_matrix_is_shown_only_where_it_says_something_of_this_kernel(cells, fault, is_shown):
    verdict = Verdict("fault" if fault else "pass", fault=fault, cells=tuple(cells))
    assert ("  matrix  " in details(verdict)) == is_shown
