"""`repro nightly`, with real git and campaigns that are played into a ledger."""

import itertools
import json
import shutil
from pathlib import Path

import pytest
from github_runner import git
from msgspec.structs import replace
from typer.testing import CliRunner

from repro.cli.main import app
from repro.model.casefile import read_record
from repro.model.errors import HarnessError, InputError
from repro.store.files import update_record

STORE, RUN, KEPT = Path("suites/regressions"), Path("reports/runs/nightly"), Path("reports/runs/kept")


def nightly(step, status=0):
    result = CliRunner().invoke(app, ["nightly", step, "--json"], catch_exceptions=False)
    assert result.exit_code == status
    return json.loads(result.stdout)


@pytest.fixture
def check_out(tmp_path, remote, monkeypatch):
    numbers = itertools.count()

    def check_out(*options):
        git(tmp_path, "clone", *options, remote.as_uri(), folder := f"night{next(numbers)}")
        monkeypatch.chdir(tmp_path / folder)

    return check_out


@pytest.fixture
def night(check_out, remote, play_campaign):
    """Returns the files of the state branch after it."""

    def night(*records, **options):
        check_out()
        nightly("restore")
        play_campaign(STORE, RUN, *records, **options)
        git(remote, "fetch", nightly("keep")["bundle"], "HEAD:nightly-state")
        return git(remote, "ls-tree", "-r", "--name-only", "nightly-state").split()

    return night


def statuses():
    return [finding["status"] for finding in json.loads((RUN / "summary.json").read_text())["findings"]]


def test_a_defect_is_new_once_and_is_kept_until_it_is_committed(night, remote, bug):
    _, case = night(bug)
    assert statuses() == ["new"]
    *runs, still = night(bug)
    assert (statuses(), len(runs), still) == (["known"], 2, case)
    shutil.copy(KEPT / case, remote / STORE)
    git(remote, "add", ".")
    git(remote, "commit", "--message=Store it")
    assert [Path(name).parts[0] for name in night(bug)] == ["history"] * 3
    assert statuses() == ["known"]


def test_a_change_to_a_committed_case_is_kept(check_out, remote):
    check_out()
    nightly("restore")
    case = STORE / "fork-after-cuda.repro.json"
    update_record(case, replace(read_record(case), wont_fix=True))
    git(remote, "fetch", nightly("keep")["bundle"], "HEAD:nightly-state")
    check_out()
    assert (nightly("restore")["cases"], read_record(case).wont_fix) == (1, True)


def test_a_killed_campaign_keeps_its_defect_and_its_night(night, bug):
    run, case = night(bug, killed=True)
    kept = json.loads((KEPT / run).read_text())
    assert [(f"store/{it['name']}.repro.json", it["news"]) for it in kept["sightings"]] == [(case, "new")]
    assert "it was killed" in (KEPT / "history/index.html").read_text()


def test_damaged_files_of_the_state_stop_nothing_and_stay(night, remote, bug):
    first = night(bug)
    git(remote, "switch", "nightly-state")
    for name in first:
        (remote / name).write_text("{")
    git(remote, "commit", "--all", "--message=Damage them")
    git(remote, "switch", "main")
    assert set(first) < set(night())
    after = night(bug)  # it is found again, under the damaged file's name
    damaged = [name for name in after if (KEPT / name).read_text() == "{"]
    assert [Path(name).suffix for name in damaged] == [".json", ".orig"]
    assert read_record(KEPT / first[1]).case == bug.case


def test_nothing_is_kept_after_a_restore_that_failed(night, check_out, bug, monkeypatch):
    night(bug)
    check_out()

    def fail(*arguments):
        raise HarnessError("the merge failed")

    monkeypatch.setattr("repro.store.folder.Store.merge_all", fail)
    with pytest.raises(HarnessError, match="the merge failed"):
        nightly("restore")
    with pytest.raises(InputError, match="must succeed first"):
        nightly("keep")
    with pytest.raises(InputError, match="is in the way"):
        nightly("restore")
    assert not list(KEPT.parent.glob("*.bundle"))


def test_a_clone_that_may_lack_the_branch_is_not_taken_for_a_first_night(night, check_out, bug):
    night(bug)
    check_out("--depth=1")
    with pytest.raises(InputError, match="fetch-depth: 0"):
        nightly("restore")


def test_the_cases_are_bundled_though_the_history_fails(check_out, play_campaign, remote, bug):
    check_out()
    nightly("restore")
    play_campaign(STORE, RUN, bug)
    (KEPT / "history/index.html").mkdir(parents=True)
    with pytest.raises(InputError, match="is a folder"):
        nightly("keep")
    git(remote, "fetch", KEPT.absolute().with_suffix(".bundle"), "HEAD:nightly-state")
    assert git(remote, "ls-tree", "--name-only", "nightly-state") == "store"


def test_a_report_that_fails_stops_no_other_and_a_surge_replaces_none(check_out, play_campaign, monkeypatch):
    def write(case, folder):
        (folder / "issue.md").write_text("report")
        return "it passes" if case.name.startswith("flaky") else None

    monkeypatch.setattr("repro.fuzz.history.nightly._write_report", write)
    check_out()
    nightly("restore")
    play_campaign(STORE, RUN)
    kinds = {"flaky": {}, "known": {"status": "known"}, "surging": {"surge": {"known": "a"}}, "fresh": {}}
    findings = []
    for name, more in kinds.items():
        (case := STORE / f"{name}.repro.json").touch()
        findings.append({"status": "new", "signature": name, "case": str(case), "hits": 1} | more)
    summary = json.loads((RUN / "summary.json").read_text()) | {"findings": findings}
    (RUN / "summary.json").write_text(json.dumps(summary))
    reports = {Path(it["folder"]).name: it["error"] for it in nightly("report", status=3)["reports"]}
    assert reports == {"flaky": "it passes", "surging": None, "fresh": None}
    assert (RUN / "new/flaky/flaky.repro.json").exists()
    assert [path.name for path in (KEPT / "reports").iterdir()] == ["fresh"]
