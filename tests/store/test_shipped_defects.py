"""What every open defect of the shipped store must say about itself."""

from pathlib import Path

import pytest

from repro.model.casefile import name_of
from repro.model.reach import reach_shown_by
from repro.store.dedup import is_open, newest_release
from repro.store.folder import Store

DEFECTS = {
    name_of(path): record
    for path, record in Store(Path(__file__).parents[2] / "suites/regressions").records().items()
    if is_open(record, newest_release(record)) and not record.duplicate_of
}


@pytest.mark.parametrize("name", DEFECTS)
def test_a_defect_is_described_and_has_the_reach_that_its_case_shows(name):
    record = DEFECTS[name]
    assert record.description
    assert record.reach == reach_shown_by(record.reached_by or record.case)
    assert record.reach == "default" or not record.breaks
