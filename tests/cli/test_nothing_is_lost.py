"""No command destroys a file of the user's."""

import json
import os
import shutil

import pytest
from msgspec.structs import replace

from repro.fuzz.events import Attributed, Failed
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.record import symptoms_of
from repro.store.files import update_record, write_record

CPU = ("--executor", "cpu")


@pytest.fixture
def case(regressions, tmp_path):
    return tmp_path / shutil.copy(
        regressions / "misaligned-vector-store.repro.json", tmp_path / "c.repro.json"
    )


def test_a_report_does_not_overwrite_its_input(processes, regressions, tmp_path):
    script = shutil.copy(regressions.parents[1] / "examples/padded_tile.py", tmp_path / "repro.py")
    before = script.read_text()
    done = processes.run("-P", "-m", "repro", "report", "repro.py", "-o", ".", *CPU)
    assert (done.returncode, "repro.py would be overwritten" in done.stderr) == (2, True)
    assert script.read_text() == before


@pytest.mark.parametrize("name", ["issue.md", "repro.cu", "report.json"])
def test_a_report_takes_no_file_that_is_not_a_reports(cli, case, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert cli("report", case, "-o", ".", *CPU).returncode == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == [case.name, name]
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("kind", ["text", "pipe", "studied case"])
def test_shrink_refuses_what_is_no_earlier_output(cli, regressions, case, tmp_path, kind):
    output = tmp_path / "out"
    content = "notes" if kind == "text" else (regressions / "three-float16-lanes.repro.json").read_text()
    os.mkfifo(output) if kind == "pipe" else output.write_text(content)
    assert cli("shrink", case, "-o", output, *CPU).returncode == 2
    assert output.is_fifo() if kind == "pipe" else output.read_text() == content


def test_a_case_that_is_shrunk_onto_itself_keeps_its_expectations(cli, case, tmp_path):
    update_record(case, before := replace(read_record(case), wont_fix=True, related=()))
    done = cli("shrink", case, "-o", case, "--seconds", 0.01, *CPU)
    assert (done.returncode, done.stderr) == (0, "")
    after = read_record(case)
    assert (after.case, after.expect, after.description) == (before.case, before.expect, before.description)
    assert (after.wont_fix, after.related, after.usual) == (True, (), before.usual)
    assert list(tmp_path.iterdir()) == [case]


def test_a_case_that_gives_way_to_another_is_kept_beside_it(case, tmp_path, caplog):
    before = read_record(case)
    write_record(case, replace(before, case=replace(before.case, cell="spawn:clean")))
    (kept,) = tmp_path.glob("*.orig")
    assert read_record(kept) == before
    assert kept.name in caplog.text


def test_a_link_is_followed_and_permissions_are_kept(cli, case, tmp_path):
    case.write_text(json.dumps(json.loads(case.read_text()) | {"expect": {}}))
    case.chmod(0o640)
    (tmp_path / "link.repro.json").symlink_to(case.name)
    assert cli("mark", "link.repro.json", *CPU).returncode == 0
    assert (tmp_path / "link.repro.json").is_symlink()
    assert (read_record(case).expect["0.27"].status, case.stat().st_mode & 0o777) == ("open", 0o640)


def test_a_campaign_takes_no_page_that_is_not_a_campaigns(tmp_path):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(InputError, match=r"summary\.md would be overwritten"):
        Ledger(Plan(1, cases=1), tmp_path / "store", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["summary.md"]


def test_a_campaign_removes_only_the_unsettled_cases_that_are_as_it_left_them(case, tmp_path):
    record, out = read_record(case), tmp_path / "out"
    with Ledger(Plan(1, cases=1), tmp_path / "store", out) as ledger:
        for name in ("as-left", "edited"):
            ledger.take(Failed(name, record.case, symptoms_of(record).pop(), {}))
    for name in ("edited", "mine"):
        shutil.copy(case, out / f"unsettled/{name}.repro.json")
    with Ledger(Plan(1, cases=1), tmp_path / "store", out, resume=True) as ledger:
        for name in ("as-left", "edited"):
            ledger.take(Attributed(name, record.signature))
    Ledger(Plan(1, cases=1), tmp_path / "store", out).close()
    assert sorted(path.name for path in out.glob("unsettled*/*")) == ["edited.repro.json", "mine.repro.json"]
