from pathlib import Path

import pytest

from repro.compare.bisect.printing import as_markdown
from repro.compare.bisect.releases import BisectedCase, OnRelease, with_changes, with_expectations
from repro.model.case import Case
from repro.model.record import Expectation, Record
from repro.model.verdict import Verdict
from repro.model.workloads import GlobalPool2d

CASE = Case(GlobalPool2d("max", 1, 1, (1, 1)))
PASS, UNCHECKED = Verdict("pass", executor="cpu"), Verdict("not_checked")
REJECTED = Verdict("rejected", executor="cpu")


def fault(name, stage, rule, executor="cpu"):
    return Verdict("fault", name, stage, rule, "compiler", executor=executor)


REFUSED = fault("missing_thread_binding", "lower", "unbound-refused")
BUILT = fault("missing_thread_binding", "lower", "unbound-no-kernel")
RACE = fault("data_race", "launch", "shared-race")
WRONG_ON_GPU = fault("wrong_result", "compare", "wrong-values", "gpu")


def points(*verdicts, record=None):
    return with_changes([OnRelease(f"0.{25 + i}.0", verdict) for i, verdict in enumerate(verdicts)], record)


def stored(**verdicts):
    symptoms = {
        executor: (verdict.symptom,) if verdict.symptom else () for executor, verdict in verdicts.items()
    }
    return Record(CASE, expect={"0.26": Expectation("open", symptoms)})


@pytest.mark.parametrize(
    ("verdicts", "changes"),
    [
        ((REFUSED, BUILT, BUILT), [None, "changed", "same"]),
        ((RACE, PASS, RACE), [None, "fixed", "introduced"]),
        ((RACE, REJECTED, PASS), [None, "changed", "changed"]),
        ((RACE, UNCHECKED, RACE), [None, None, "same"]),
        ((UNCHECKED, PASS, UNCHECKED), [None, None, None]),
    ],
)
def test_changes(verdicts, changes):
    assert [point.change for point in points(*verdicts)] == changes


def test_a_pass_on_an_executor_that_never_showed_the_fault_is_not_a_fix():
    record = stored(gpu=WRONG_ON_GPU, cpu=PASS)
    seen = points(PASS, PASS, PASS, record=record)
    assert {point.deciding.outcome for point in seen} == {"not_checked"}
    assert with_expectations(record, seen) == record


def test_a_fault_that_only_the_cpu_executor_shows_decides():
    assert OnRelease("0.27", Verdict("pass", executor="gpu"), RACE).deciding == RACE


def test_expectations_get_a_status_for_each_release_that_was_checked():
    expect = with_expectations(Record(CASE), points(PASS, RACE, PASS, UNCHECKED, REJECTED)).expect
    assert {name: each.status for name, each in expect.items()} == {
        "0.25": "passes",
        "0.26": "open",
        "0.27": "fixed",
    }


def test_what_another_executor_showed_is_kept_and_not_invented():
    both = stored(gpu=WRONG_ON_GPU, cpu=RACE)
    expect = with_expectations(both, points(RACE, RACE, RACE)).expect
    assert expect["0.26"] == expect["0.27"] == both.expect["0.26"]
    assert list(expect["0.25"].symptoms) == ["cpu"]
    assert (
        with_expectations(stored(gpu=WRONG_ON_GPU), points(PASS, RACE)).expect["0.26"] == both.expect["0.26"]
    )


def test_the_markdown_table_tells_two_faults_of_one_kind_apart():
    page = as_markdown([BisectedCase(Path("a|b.repro.json"), points(REFUSED, BUILT, PASS))])
    assert page.splitlines()[-1] == (
        r"| a\|b | missing_thread_binding (unbound-refused) | missing_thread_binding (unbound-no-kernel)"
        " | pass | changed in 0.26.0, fixed in 0.27.0 |"
    )
