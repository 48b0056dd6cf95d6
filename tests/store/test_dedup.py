"""Whether two cases are one defect."""

import dataclasses
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from repro.model.casefile import decode_record, encode_record, name_of
from repro.model.record import Expectation, Record
from repro.store.dedup import known_as, representatives, same_defect
from repro.store.folder import Store
from repro.store.listing import open_defects, rows_of

STORE = Path(__file__).parents[2] / "suites/regressions"
STORED = {name_of(path): record for path, record in Store(STORE).records().items()}
GUARD = STORED["write-back-loses-tile-guard"]
OPEN = {name: record for name, record in STORED.items() if record.expect["0.27"].status == "open"}


def test_the_stores_defects_stay_apart_though_some_share_a_culprit():
    originals = {name: record for name, record in OPEN.items() if not record.duplicate_of}
    assert representatives(OPEN, "0.27") == list(originals)
    assert open_defects(rows_of(Store(STORE).records())) == len(originals) >= 40
    assert {known_as(record, STORED, "0.27") == name for name, record in originals.items()} == {True}
    assert (
        sum(record.cause is not None and record.cause.name == "codegen" for record in originals.values()) > 1
    )


def test_one_cause_is_one_defect_whatever_the_workload_and_symptom():
    other = replace(STORED["bias-inlined-into-reduction"], cause=GUARD.cause, trigger=None)
    assert other.signature != GUARD.signature
    assert same_defect(other, GUARD)


@pytest.mark.parametrize("change", [{"name": "rfactor"}, {"damage": "undefined-variable"}])
def test_a_second_defect_does_not_hide_behind_the_same_steps_and_symptom(change):
    assert not same_defect(replace(GUARD, cause=dataclasses.replace(GUARD.cause, **change)), GUARD)


def test_a_fault_with_no_cause_is_not_taken_for_one_that_has():
    assert not same_defect(replace(GUARD, cause=None), GUARD)


def test_a_duplicate_answers_with_its_original_until_that_is_fixed():
    name = "cache-copy-overruns-guarded-tile"
    assert known_as(STORED[name], STORED, "0.27") == "write-back-loses-tile-guard"
    fixed = replace(GUARD, expect=GUARD.expect | {"0.28": Expectation("fixed")})
    mended = STORED | {"write-back-loses-tile-guard": fixed}
    assert known_as(STORED[name], mended, "0.28") == name
    assert known_as(GUARD, mended, "0.28") is None


def test_cases_that_name_each_other_still_count_once():
    pair = {"a": replace(GUARD, duplicate_of="b"), "b": replace(GUARD, duplicate_of="a")}
    assert representatives(pair, "0.27") == ["a"]


@pytest.mark.parametrize("name", [name for name, record in STORED.items() if record.duplicate_of])
def test_a_duplicate_names_a_stored_case(name):
    assert STORED[name].duplicate_of in OPEN


def test_a_case_is_written_in_the_oldest_format_that_holds_it():
    bare = Record(GUARD.case, expect=GUARD.expect)
    causes = None, dataclasses.replace(GUARD.cause, facts=None), GUARD.cause
    texts = [encode_record(replace(bare, cause=cause)) for cause in causes]
    assert [json.loads(text)["format"] for text in texts] == [1, 2, 3]
    assert "facts" not in texts[1] and "frame" not in texts[1]
    with_cause = texts[2]
    assert dataclasses.asdict(decode_record(with_cause).cause) == dataclasses.asdict(GUARD.cause)
