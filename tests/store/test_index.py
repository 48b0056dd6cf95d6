"""The index answers as a scan of the whole store would, and reads only the cases that can answer."""

from unittest import mock

import pytest
from msgspec.structs import replace

from repro.model.casefile import name_of
from repro.model.record import symptoms_of
from repro.model.retargeting import record_on
from repro.store import dedup
from repro.store.folder import Store
from repro.store.index import Index


@pytest.fixture
def stored(regressions):
    return {name_of(path): record for path, record in Store(regressions).records().items()}


@pytest.mark.parametrize("release", ["0.25", "0.27"])
def test_it_finds_what_a_scan_finds_on_every_target_with_few_comparisons(stored, release):
    failures = [*stored.values(), *(record_on(it, kind) for it in stored.values() for kind in it.targets)]
    index = Index(stored)
    with mock.patch.object(dedup, "same_defect", wraps=dedup.same_defect) as comparisons:
        found = [index.with_defect_of(failure, release) for failure in failures]
    assert found == [dedup.known_as(failure, stored, release) for failure in failures]
    assert 0 < comparisons.call_count < 3 * len(failures)


def test_a_table_that_is_built_follows_each_change(stored):
    bug, other = stored["misaligned-vector-store"], stored["write-back-loses-tile-guard"]
    index, symptom = Index({"a": bug}), (symptoms_of(bug) - symptoms_of(other)).pop()
    assert index.with_symptom(symptom, "0.27") == {"a": bug}
    index.put("a", other)
    index.put("b", bug)
    assert index.with_symptom(symptom, "0.27") == {"b": bug}
    index.discard("b")
    assert index.with_symptom(symptom, "0.27") == {}


def test_marks_that_lead_into_a_cycle_join_all_its_cases(stored):
    bug = stored["misaligned-vector-store"]
    marks = {"c": "b", "b": "c", "a": "c", "alone": "not-stored"}
    index = Index({name: replace(bug, duplicate_of=original) for name, original in marks.items()})
    assert [index.original_of(name) for name in marks] == ["b", "b", "b", "alone"]
    assert len(index.marked_as_one("a")) == 3
    index.put("d", replace(bug, duplicate_of="a"))
    assert len(index.marked_as_one("a")) == 4
