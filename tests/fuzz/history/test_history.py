"""Runs added up, and their page. The summaries are made up, but for one that a ledger writes."""

import base64
import datetime
import hashlib
import json
from dataclasses import replace as replace_field
from html.parser import HTMLParser
from pathlib import Path

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from repro.cli.main import app
from repro.fuzz.events import Found, Joined, Ran
from repro.fuzz.history.dashboard import write_page
from repro.fuzz.history.defects import defects_in
from repro.fuzz.history.runs import add_run, read_runs, read_summary
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.record import Expectation
from repro.model.verdict import Evidence
from repro.store.dedup import title_of
from repro.store.folder import Store
from repro.store.lifecycle import with_expectation

HOSTILE = "</script></pre><img src=x onerror=alert(1)> \"' <a href=javascript:alert(1)>"
URL = 'https://example.org/"onclick="alert(1)'


@pytest.fixture
def add(tmp_path):
    def add(day, *findings, tvm="0.27.0", **more):
        rows = [
            {"status": "known", "signature": "s", "case": "a.repro.json", "hits": 1} | f for f in findings
        ]
        summary = {"date": f"2026-01-{day:02}", "seed": 1, "out": "o", "cases": 9, "ran_on": {"tvm": tvm}}
        (tmp_path / "summary.json").write_text(json.dumps(summary | {"findings": rows} | more))
        add_run(tmp_path / "history", read_summary(tmp_path))
        return read_runs(tmp_path / "history")[0]

    return add


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append((self.lasttag, text))


def test_a_campaign_counts_once_though_it_is_resumed(cli, tmp_path, bug):
    for resume in (False, True):
        with Ledger(Plan(1, cases=9), tmp_path / "store", tmp_path / "run", resume=resume) as ledger:
            for event in (Joined("0.27", {}), Ran("tiled", "fault"), Found(str(resume), bug, ())):
                ledger.take(event)
        result = json.loads(cli("history", "run", "--store", "store", "--json").stdout)
    assert (result["runs"], [(it["state"], it["hits"]) for it in result["defects"]]) == (1, [("new", 2)])
    assert (tmp_path / result["page"]).is_file()


def test_nights_add_up_under_a_cases_present_name(add, tmp_path, bug):
    add(5, {"hits": 2}, tvm="0.28.dev0")
    add(5, {"hits": 3}, {"case": "gone.repro.json"}, seed=2)
    add(2, {"case": "old-name.repro.json", "title": title_of(bug), "status": "new"})
    stored, gone = defects_in({tmp_path / "a.repro.json": bug}, add(7))
    second, fifth = datetime.date(2026, 1, 2), datetime.date(2026, 1, 5)
    assert (stored.first_seen, stored.last_seen, stored.hits_by_night) == (
        second,
        fifth,
        {second: 1, fifth: 5},
    )
    assert (stored.component, stored.state) == ("CUDA codegen", "open")
    assert stored.releases == ("0.25", "0.26", "0.27", "0.28")
    assert (gone.name, gone.state) == ("gone", "unstored")


def test_default_users_defects_come_first_and_the_silent_ones_at_the_top(tmp_path, bug, regressions):
    silent = read_record(regressions / "partitioned-reduction-restarts.repro.json")
    records = {
        "e": replace(silent, reach="default"),
        "d": replace(bug, reach="default", breaks=("gpt2",), filed=URL),
        "c": replace(bug, reach="default", breaks=()),
        "b": replace(bug, reach="tuner"),
        "a": replace(silent, reach="manual"),
    }
    defects = defects_in({tmp_path / f"{name}.repro.json": it for name, it in records.items()}, [])
    assert [(it.name, it.reach) for it in defects] == [(name, it.reach) for name, it in records.items()]


@pytest.mark.parametrize(
    ("marks", "finding", "state"),
    [
        ({"filed": URL}, {}, "filed"),
        ({"filed": URL, "wont_fix": True}, {}, "wont_fix"),
        ({"duplicate_of": "b"}, {}, "duplicate"),
        ({"filed": URL}, {"status": "new", "case": "x", "surge": {"known": "a.repro.json"}}, "surge"),
        (None, {}, "fixed"),
        (None, {"status": "new", "returned": True}, "returned"),
    ],
)
def test_states(add, tmp_path, bug, marks, finding, state):
    record = replace(bug, **marks) if marks else with_expectation(bug, "0.27", Expectation("fixed"))
    (defect,) = defects_in({tmp_path / "a.repro.json": record}, add(1, finding))
    assert (defect.state, "0.27" in defect.releases) == (state, state != "fixed")


def test_text_stays_text_and_only_the_pages_own_script_may_run(add, tmp_path, bug):
    cause = replace_field(bug.cause, kind="pass", name=HOSTILE)
    record = replace(bug, description=HOSTILE, evidence=Evidence(HOSTILE), cause=cause, filed=URL)
    stored = {tmp_path / f"{name}.repro.json": record for name in "ab"}
    (tmp_path / "b").mkdir()
    (tmp_path / "b/issue.md").write_text(f"report {HOSTILE}")
    runs = add(1, {"case": None, "title": HOSTILE, "status": "new"}, tvm=HOSTILE, error=HOSTILE)
    write_page(tmp_path / "page.html", defects_in(stored, runs), runs, stored, [tmp_path], 30)
    page = Page(tmp_path / "page.html")
    assert {("pre", HOSTILE), ("pre", f"report {HOSTILE}"), ("p", HOSTILE)} <= set(page.texts)
    attributes = [pair for _, each in page.elements for pair in each.items()]
    assert {value for name, value in attributes if name in ("href", "src") or name.startswith("on")} == {URL}
    (script,) = (text for tag, text in page.texts if tag == "script" and text.strip())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert any(f"script-src 'sha256-{digest}'" in value for name, value in attributes if name == "content")


def test_bad_input_is_refused_and_nothing_is_lost(add, tmp_path):
    with pytest.raises(InputError, match=r"not a campaign's summary.*cases"):
        add(1, cases="many")
    add(1)
    (tmp_path / "history/runs/later.json").write_text('{"format": 2}')
    (_,), (why,) = read_runs(tmp_path / "history")
    assert "format 2 is newer" in why
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        write_page(tmp_path / "index.html", [], [], {}, [], 30)
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("store").mkdir()

    def history(*runs):
        arguments = ["history", *runs, "--store", "store", "--history", "history", "--json"]
        return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)

    return history


@pytest.mark.parametrize(
    "damage", [b"", b'{"format":1,"date"', b"\0" * 99, b"[" * 9999, b'{"format":1}'], ids=len
)
def test_a_damaged_night_is_named_and_left_as_it_is(add, history, caplog, damage):
    add(1)
    (damaged,) = Path("history/runs").iterdir()
    damaged.write_bytes(damage)
    add(2, {})
    result = history()
    assert (result["nights"], len(result["defects"]), len(result["damaged"])) == (["2026-01-02"], 1, 1)
    for text in (result["damaged"][0], caplog.text, Path(result["page"]).read_text()):
        assert str(damaged) in text
    assert damaged.read_bytes() == damage
    assert len(add(1)) == 2
    assert [path.read_bytes() for path in Path("history/runs").glob("*.orig")] == [damage] * bool(damage)


def test_a_campaign_that_cannot_be_read_stops_no_other(history, play_campaign, bug):
    play_campaign(Path("store"), Path("good"), bug)
    with pytest.raises(InputError, match="missing: No such file"):
        history("missing", "good")
    assert history()["runs"] == 1


@pytest.mark.parametrize("killed", [True, False])
def test_the_journal_stands_in_for_a_summary(history, play_campaign, bug, killed):
    play_campaign(Path("store"), Path("run"), bug, bug)
    whole = history("run")
    if killed:
        Path("run/summary.json").unlink()
    else:
        Path("run/summary.json").write_text("{")
    assert history("run") == whole
    assert ("it was killed" if killed else "summary is damaged") in Path(whole["page"]).read_text()


def test_a_night_with_unexamined_failures_is_not_shown_as_healthy(add):
    assert [run.trouble for run in add(1, unexamined=6)] == ["6 of its failures were not examined"]


def test_a_damaged_report_leaves_the_case_on_the_page(tmp_path, bug, caplog):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/issue.md").write_bytes(b"\0" * 9)
    stored = {tmp_path / "a.repro.json": bug}
    write_page(tmp_path / "page.html", defects_in(stored, []), [], stored, [tmp_path], 30)
    assert ("h3", "Steps") in Page(tmp_path / "page.html").texts
    assert "a/issue.md" in caplog.text


def test_a_fault_of_the_users_own_kernel_is_shown(history):
    """The case and the run are as release 0.1.0 wrote them."""
    released = Path(__file__).with_name("released")
    Path("store/wrong-result-kernel-copy.repro.json").write_bytes((released / "own-kernel.json").read_bytes())
    assert [(it["component"], it["state"]) for it in history()["defects"]] == [("Your own kernels", "open")]
    Path("history/runs").mkdir()
    Path("history/runs/run.json").write_bytes((released / "run.json").read_bytes())
    assert [(it["state"], it["hits"]) for it in history()["defects"]] == [("new", 4)]


def test_a_negative_case_is_shown_only_if_a_campaign_called_it_new(add, regressions):
    stored, case = Store(regressions).records(), "barrier-inside-split-guard.repro.json"

    def mistakes(runs):
        return [it.name for it in defects_in(stored, runs) if it.component == "Schedules"]

    assert mistakes(add(1, {"case": case})) == []
    assert mistakes(add(2, {"case": case, "status": "new"})) == ["barrier-inside-split-guard"]
