"""A damaged file is named and left as it is, the rest of the work is done, and the status is not 0."""

import json
import shutil
from pathlib import Path

import pytest

from repro.model.casefile import read_record
from repro.report.facts import read_report
from repro.store.folder import Store

NAME = "misaligned-vector-store"
REPORTS = Path(__file__).parents[2] / "reports"
DAMAGE = {
    "conflict": b'<<<<<<< HEAD\n{"format": 1}\n=======\n{"format": 2}\n>>>>>>> theirs\n',
    "cut": b'{"format": 1, "steps": [',
    "empty": b"",
    "newer": b'{"format": 99}',
    "zeros": bytes(64),
}
DAMAGED = [f"store/{name}.repro.json" for name in DAMAGE]


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch, regressions):
    monkeypatch.chdir(tmp_path)
    Path("store").mkdir()
    shutil.copy(regressions / f"{NAME}.repro.json", "store")
    for path, content in zip(DAMAGED, DAMAGE.values(), strict=True):
        Path(path).write_bytes(content)
    yield Store(Path("store"))
    assert [Path(path).read_bytes() for path in DAMAGED] == list(DAMAGE.values())


@pytest.fixture
def repro(cli):
    def run(*arguments):
        done = cli(*arguments, "--json")
        return done.returncode, json.loads(done.stdout)

    return run


def test_each_is_named_once_and_the_rest_is_read(store, caplog):
    for _ in range(2):
        assert list(store.records()) == [Path(f"store/{NAME}.repro.json")]
    assert [sum(path in line for line in caplog.messages) for path in DAMAGED] == [1] * len(DAMAGED)


def test_list_shows_the_rest(repro, cli):
    status, said = repro("list", "--store", "store")
    assert (status, len(said["cases"]), said["damaged"]) == (2, 1, DAMAGED)
    assert "cut.repro.json: the JSON is truncated" in said["error"]
    assert "5 more could not be read" in cli("list", "--store", "store").stdout


def test_merge_takes_the_rest(repro):
    status, said = repro("merge", "store", "--store", "ours")
    assert (status, said["damaged"]) == (2, DAMAGED)
    assert list(Store(Path("ours")).records()) == [Path(f"ours/{NAME}.repro.json")]


def test_a_case_with_a_damaged_files_name_gets_another(store, regressions, merge):
    other = read_record(regressions / "three-float16-lanes.repro.json")
    assert merge(store, "empty.repro.json", other) == (Path("store/empty-2.repro.json"), "added")


def test_the_report_of_a_damaged_case_is_not_called_stale(repro, monkeypatch):
    from repro.report import writing

    report = read_report(shutil.copytree(REPORTS / NAME, Path("reports/cut")))
    monkeypatch.setattr("repro.compilers.tvm.compiler.Tvm.release", "0.27")
    monkeypatch.setattr(
        writing,
        "write_report",
        lambda harness, record, folder, duplicates: writing.Written(folder, report.verdict, report),
    )
    status, said = repro("report", "store", "-o", "reports")
    assert (status, len(said["reports"]), said["stale"], said["damaged"]) == (2, 1, [], DAMAGED)


def test_a_damaged_report_does_not_stop_the_others(repro, monkeypatch):
    for name in ("broken", NAME):
        shutil.copytree(REPORTS / NAME, f"reports/{name}")
    Path("reports/broken/report.json").write_text("{")
    monkeypatch.setattr("repro.report.writing.verify", lambda harness, report, folder: report)
    status, said = repro("report", "reports", "--verify")
    assert (status, said["damaged"], said["stale"]) == (2, ["reports/broken/report.json"], [])
    assert [each["folder"] for each in said["reports"]] == [f"reports/{NAME}"]
    assert "`broken/report.json` could not be read" in Path("reports/README.md").read_text()
    assert Path("reports/broken/report.json").read_text() == "{"
