"""Causes, and `known`, as a user meets them."""

import json
import shutil

import pytest
from msgspec.structs import replace

from repro.model.casefile import read_record
from repro.model.cause import Traced
from repro.store.files import write_record

GUARD, RESTARTS = "write-back-loses-tile-guard", "partitioned-reduction-restarts"
MISTAKE_AND_BUG = """
from pathlib import Path
from hypothesis import strategies as st
from repro.model.casefile import read_record

cases = st.sampled_from([read_record(path).case for path in sorted(Path("drawn").glob("*.json"))])
"""


@pytest.fixture
def place(regressions, tmp_path):
    """Copies a stored case as the last release wrote it, with no cause; `changes` alter its workload."""

    def copy(name, folder, to=None, **changes):
        record = replace(read_record(regressions / f"{name}.repro.json"), cause=None, duplicate_of=None)
        if changes:
            case = replace(record.case, workload=replace(record.case.workload, **changes))
            record = replace(record, case=case, description=None, signature="signed otherwise")
        path = tmp_path / folder / f"{to or name}.repro.json"
        path.parent.mkdir(exist_ok=True)
        write_record(path, record)
        return path

    return copy


def test_run_says_which_stored_case_is_the_same_defect(cli, place):
    stored = place(GUARD, "store")
    before = stored.read_bytes()
    same, other = (
        json.loads(cli("run", path, "--store", "store", "--json", "--executor", "cpu").stdout)
        for path in (place(GUARD, ".", batch=3), place(RESTARTS, "."))
    )
    assert (same["cause"]["kind"], same["cause"]["name"], same["known"]) == (
        "primitive",
        "cache_write",
        GUARD,
    )
    assert (other["cause"]["name"], other["known"]) == ("loop_partition", None)
    assert stored.read_bytes() == before


def test_a_fault_of_a_real_size_is_matched(cli, place):
    place(RESTARTS, "store")
    large = place(RESTARTS, ".", size=(600, 600))
    assert f"known   {RESTARTS}" in cli("run", large, "--store", "store", "--executor", "cpu").stdout


def test_run_does_not_call_a_fault_unknown_that_it_could_not_trace(cli, place, regressions, monkeypatch):
    monkeypatch.setattr("repro.check.harness.Harness.trace", lambda *_: Traced(no_cause="too large"))
    shown = cli("run", place(RESTARTS, "."), "--store", regressions, "--executor", "cpu").stdout
    assert "known   cannot tell with no cause" in shown


def test_shrinking_keeps_the_cause_and_stores_it(cli, place, tmp_path):
    done = cli(
        "shrink", place(RESTARTS, ".", batch=3), "-o", "small.repro.json", "--json", "--executor", "cpu"
    )
    assert json.loads(done.stdout)["cause"]["name"] == "loop_partition"
    small = read_record(tmp_path / "small.repro.json")
    assert (small.case.workload.batch, small.case.steps[small.cause.step - 1].op) == (1, small.cause.name)
    (row,) = json.loads(cli("list", "--store", ".", "--json").stdout)["cases"][:1]
    assert row["cause"]["name"] == "loop_partition"


def test_merging_goes_by_cause_also_for_files_that_have_none(cli, place):
    place(GUARD, "store"), place(GUARD, "job", batch=3, to="again"), place(RESTARTS, "job")
    merged = json.loads(cli("merge", "job", "--store", "store", "--json").stdout)["cases"]
    assert [(each["case"], each["result"]) for each in merged] == [
        (f"store/{GUARD}.repro.json", "kept"),
        (f"store/{RESTARTS}.repro.json", "added"),
    ]


def test_a_campaign_calls_new_neither_a_stored_defect_nor_an_invalid_schedule(
    cli, place, regressions, tmp_path
):
    place(GUARD, "drawn", batch=3), place("three-float16-lanes", "drawn"), place(RESTARTS, "drawn")
    (tmp_path / "store").mkdir()
    shutil.copy(regressions / f"{GUARD}.repro.json", tmp_path / "store")
    (tmp_path / "mine.py").write_text(MISTAKE_AND_BUG)
    options = (
        "--family",
        "mine:cases",
        "--cases",
        3,
        "--store",
        "store",
        "--out",
        "out",
        "--executor",
        "cpu",
    )
    summary = json.loads(cli("fuzz", *options, "--json").stdout)
    assert [(each["status"], each["cause"]["name"]) for each in summary["findings"]] == [
        ("new", "loop_partition"),
        ("known", "cache_write"),
    ]
    (mistake,) = summary["mistakes"]
    assert read_record(tmp_path / mistake["case"]).blame == "schedule"
    assert len(list((tmp_path / "store").glob("*.json"))) == 2
    assert (tmp_path / "out/journal.jsonl").read_text().count('"event":"failed"') == 1  # only one was reduced
