"""Shrunk failures that campaigns took for new. Each is the stored defect that its `duplicate_of` names."""

from pathlib import Path

import pytest

from repro.model.casefile import name_of, read_record
from repro.model.cell import FORK
from repro.store.dedup import known_as
from repro.store.folder import Store
from repro.store.recording import record_for

STORED = Store(Path(__file__).parents[2] / "suites/regressions").records()
FORMS = sorted(Path(__file__).with_name("other_forms").glob("*.json"))


@pytest.mark.parametrize("path", FORMS, ids=lambda path: path.stem)
def test_a_stored_defect_is_known_in_another_form(harness, path):
    form, release = read_record(path), harness.tvm.release
    failing = harness.with_cause(harness.check(form.case, cells=[FORK]))
    assert failing.verdict.outcome == "fault"
    known = known_as(record_for(failing, release, {}), STORED, release)
    assert known and name_of(known) == form.duplicate_of, failing.verdict.cause
