"""A stored case with no cause must not take a regression's, and so excuse it."""

import pytest
from msgspec.structs import replace

from benchmarks.mutants import interpreter_for
from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.model.record import Expectation
from repro.model.verdict import Symptom
from repro.store.expectations import with_causes

RACE = Symptom("data_race", "launch", "shared-race")


@pytest.mark.parametrize(("executor", "is_taken"), [("cpu", False), ("gpu", True)])
def test_another_symptom_gives_no_cause_unless_it_is_another_executors(
    harness, regressions, executor, is_taken
):
    stored = read_record(regressions / "write-back-loses-tile-guard.repro.json")
    record = replace(stored, cause=None, expect={"0.27": Expectation("open", {executor: (RACE,)})})
    assert with_causes(harness, {"a": record})["a"].cause == (stored.cause if is_taken else None)


def test_a_case_that_a_broken_build_fails_otherwise_does_not_take_its_cause(harness, regressions, tmp_path):
    stored = read_record(regressions / "metaschedule-int8-vector-too-wide.repro.json")
    with harness.with_other_tvm(str(interpreter_for("split-guard-off-by-one", tmp_path)), {}) as broken:
        assert broken.with_cause(broken.check(stored.case, cells=[FORK])).verdict.cause.name == "split"
        assert with_causes(broken, {"a": stored})["a"].cause is None
