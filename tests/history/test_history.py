"""Runs added up, and their page. The summaries are made up, but for one that a ledger writes."""

import base64
import datetime
import hashlib
import json
from dataclasses import replace as replace_field
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from repro.campaign.events import Found, Joined, Plan, Ran
from repro.campaign.ledger import Ledger
from repro.history.defects import defects_in
from repro.history.page import write_page
from repro.history.runs import add_runs, read_runs
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.record import Expectation
from repro.model.verdict import Evidence
from repro.store.identity import title_of
from repro.store.life import with_expectation

HOSTILE = "</script></pre><img src=x onerror=alert(1)> \"' <a href=javascript:alert(1)>"
URL = 'https://example.org/"onclick="alert(1)'


@pytest.fixture
def bug(regressions):
    return replace(read_record(regressions / "misaligned-vector-store.repro.json"), provenance={})


@pytest.fixture
def add(tmp_path):
    def add(day, *findings, tvm="0.27.0", **more):
        rows = [
            {"status": "known", "signature": "s", "case": "a.repro.json", "hits": 1} | f for f in findings
        ]
        summary = {"date": f"2026-01-{day:02}", "seed": 1, "out": "o", "cases": 9, "ran_on": {"tvm": tvm}}
        (tmp_path / "summary.json").write_text(json.dumps(summary | {"findings": rows} | more))
        add_runs(tmp_path / "history", [tmp_path])
        return read_runs(tmp_path / "history")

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


def test_a_campaign_counts_once_though_it_is_resumed(processes, tmp_path, bug):
    for resume in (False, True):
        with Ledger(Plan(1, cases=9), tmp_path / "store", tmp_path / "run", resume=resume) as ledger:
            for event in (Joined("0.27", {}), Ran("tiled", "fault"), Found(str(resume), bug, ())):
                ledger.take(event)
        result = json.loads(processes.repro("history", "run", "--store", "store", "--json").stdout)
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
    with pytest.raises(InputError, match="format 2 is newer"):
        read_runs(tmp_path / "history")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        write_page(tmp_path / "index.html", [], [], {}, [], 30)
    assert (tmp_path / "index.html").read_text() == "mine"
