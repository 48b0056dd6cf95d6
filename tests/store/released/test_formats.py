"""Each folder here holds files as the release of that name wrote them. They are never regenerated."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from repro.fuzz.ledger import Ledger
from repro.fuzz.planning import resumed_plan
from repro.model.casefile import encode_record, read_record

HERE = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.json")), ids=lambda path: path.stem)
def test_a_released_case_opens_whole(path):
    assert json.loads(encode_record(read_record(path))) == json.loads(path.read_text())


@pytest.mark.parametrize("path", sorted(HERE.glob("*/journal.jsonl.gz")), ids=lambda path: path.parent.name)
def test_a_released_journal_gives_the_summary_that_it_gave_then(path, tmp_path):
    (tmp_path / "journal.jsonl").write_bytes(gzip.decompress(path.read_bytes()))
    plan, _ = resumed_plan(tmp_path, None, None, None)
    summary = Ledger(plan, tmp_path / "cases", tmp_path, resume=True).close()
    assert json.loads(path.with_name("summary.txt").read_text()) == {
        "totals": msgspec.to_builtins(summary.totals),
        "kernels_executed": summary.kernels_executed,
        "hits": {finding.signature: finding.hits for finding in summary.findings},
    }
    assert all(finding.signature.startswith(f"{finding.fault}: ") for finding in summary.findings)


@pytest.mark.parametrize("path", sorted(HERE.glob("*/migrated/*.json")), ids=lambda path: path.stem)
def test_a_damage_that_served_one_defect_becomes_a_trigger_and_nothing_else_changes(path):
    then, now = json.loads(path.read_text()), json.loads(encode_record(read_record(path)))
    for new, old in ((now, then), (now["targets"]["opencl"], then["targets"]["opencl"])):
        assert new["cause"].pop("damage") == "shared-race" != old["cause"].pop("damage")
    assert len(now.pop("trigger")) == 1 and now.pop("namesake") > 1
    assert now | {"format": 2} == then
