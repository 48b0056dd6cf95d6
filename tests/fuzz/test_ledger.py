import json
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from repro.fuzz.events import Failed, Found, Joined, Ran, Skipped
from repro.fuzz.journal import read_journal
from repro.fuzz.ledger import Ledger
from repro.fuzz.planning import resumed_plan
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.verdict import Evidence, Symptom

PLAN = Plan(seed=1, cases=10)
SYMPTOM = Symptom("misaligned_address", "launch", "misaligned-access")
# Format 1, as released. These lines must open in every later release.
FORMAT_1 = """\
[0.0,{"event":"started","format":1,"plan":{"seed":5,"families":["tiled"],"cases":3},"store":"cases","date":"2026-12-25"}]
[1.0,{"event":"joined","release":"0.27","ran_on":{"executor":"cpu"}}]
[2.0,{"event":"ran","family":"tiled","outcome":"fault","primitives":["bind"],"executed":true,"seconds":{"lower":0.5}}]
[2.0,{"event":"attributed","id":null,"signature":"invalid_ptx: a title"}]
"""


@pytest.fixture
def record(regressions):
    return read_record(regressions / "misaligned-vector-store.repro.json")


def test_format_1_resumes(tmp_path):
    (tmp_path / "journal.jsonl").write_text(FORMAT_1)
    plan, _ = resumed_plan(tmp_path, None, None, None)
    ledger = Ledger(plan, tmp_path / "cases", tmp_path, resume=True)
    assert (ledger.remaining().cases, ledger.remaining().families) == (2, ("tiled",))
    assert ledger.remaining().seed != plan.seed
    summary = ledger.close()
    assert (summary.cases, summary.seed, summary.findings[0].fault) == (1, 5, "invalid_ptx")


@pytest.mark.parametrize(
    ("text", "cause"),
    [(FORMAT_1.replace('"format":1', '"format":3'), "format 3 is newer"), ("junk\n" + FORMAT_1, "line 1")],
)
def test_a_bad_journal_is_refused(tmp_path, text, cause):
    (tmp_path / "journal.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        resumed_plan(tmp_path, None, None, None)


@pytest.mark.parametrize(
    "damage", [b"junk", b"\0" * 99, b"\xff[1,", b'[1,{"event":"ran"}]', b"[" * 9999, b""]
)
def test_a_damaged_line_is_named_and_kept_and_costs_no_other(tmp_path, damage):
    lines = FORMAT_1.encode().splitlines()
    text = b"\n".join([*lines[:2], damage, *lines[2:], b""])
    (tmp_path / "journal.jsonl").write_bytes(text)
    plan, _ = resumed_plan(tmp_path, None, None, None)
    summary = Ledger(plan, tmp_path / "cases", tmp_path, resume=True).close()
    assert (summary.cases, len(summary.findings)) == (1, 1)
    assert summary.remarks == ("line 3 of journal.jsonl is damaged, and was skipped",)
    assert (tmp_path / "journal.jsonl").read_bytes().startswith(text)


def test_a_damaged_stored_case_is_named_in_the_summary(tmp_path):
    (tmp_path / "a.repro.json").write_text("{")
    (remark,) = Ledger(PLAN, tmp_path, tmp_path / "out").close().remarks
    assert "a.repro.json" in remark


@pytest.mark.parametrize("resume", [False, True])
def test_a_campaign_that_never_ends_leaves_no_earlier_result(tmp_path, resume):
    Ledger(PLAN, tmp_path / "store", tmp_path).close()
    assert (tmp_path / "junit.xml").exists()
    running = Ledger(PLAN, tmp_path / "store", tmp_path, resume=resume)
    assert {path.suffix for path in tmp_path.iterdir() if path.is_file()} == {".jsonl"}
    running.close()


@pytest.mark.parametrize("after", [(), (Skipped("a", None, "a bug of ours"),)])
def test_a_failure_that_was_not_examined_is_no_green_night(tmp_path, record, after):
    with Ledger(PLAN, tmp_path / "store", tmp_path) as ledger:
        for event in (Ran("tiled", "pass"), Failed("a", record.case, SYMPTOM, {}), *after):
            ledger.take(event)
    assert ledger.summary().may_have_new_defects and not ledger.summary().new
    assert "not examined" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").get("message")


def test_a_journal_cut_anywhere_loses_only_its_last_line(tmp_path, record):
    with Ledger(PLAN, tmp_path / "store", tmp_path / "whole") as ledger:
        for event in (
            Joined("0.27", {}),
            Failed("a", record.case, SYMPTOM, {}),
            Ran("tiled", "fault"),
            Found("a", record, ()),
        ):
            ledger.take(event)
    whole = (tmp_path / "whole/journal.jsonl").read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in (end + slack for end in ends for slack in (0, 7)):
        out = tmp_path / str(cut)
        out.mkdir()
        (out / "journal.jsonl").write_bytes(whole[:cut])
        summary = Ledger(PLAN, out / "store", out, resume=True).close()
        lines = whole[:cut].count(b"\n")
        assert len(list(read_journal(out))) >= lines + 1
        assert summary.unexamined == len(list(out.glob("unsettled/*"))) == (3 <= lines < 5)
        assert len(summary.new) == (lines >= 5)
        assert lines != 5 or read_record(next(out.glob("store/*.json"))) == record


def test_two_campaigns_cannot_share_a_journal_and_an_old_one_is_kept(tmp_path):
    with Ledger(PLAN, tmp_path / "store", tmp_path), pytest.raises(InputError, match="another campaign"):
        Ledger(PLAN, tmp_path / "store", tmp_path)
    Ledger(PLAN, tmp_path / "store", tmp_path).close()
    assert len(list(tmp_path.glob("journal*.jsonl"))) == 2


def test_text_from_kernels_stays_text_on_every_page(tmp_path, record):
    text = '<script>alert(1)</script> | [x](y) `a` "q" \x1b[31m\x00'
    record = replace(record, signature=f"unknown: {text}", description=text, evidence=Evidence(text))
    with Ledger(PLAN, tmp_path / "store", tmp_path) as ledger:
        for event in (
            Joined("0.27", {"device": text}),
            Ran(text, "not_checked", (text,), reason=text),
            Found("a", record, ()),
        ):
            ledger.take(event)
    html, markdown = ((tmp_path / name).read_text() for name in ("report.html", "summary.md"))
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert "sch.vectorize" in html
    assert r"\<script\>alert(1)\</script\> \| \[x\](y) \`a\`" in markdown
    assert "\x1b" not in html + markdown
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text.count("<script>") == 1
    assert json.loads((tmp_path / "summary.json").read_text())["findings"][0]["signature"] == record.signature


def test_a_campaign_ends_with_its_last_event_and_not_with_the_tests_after_it(tmp_path, monkeypatch):
    now = [100.0]
    monkeypatch.setattr("repro.fuzz.ledger.time", SimpleNamespace(monotonic=lambda: now[0]))
    ledger = Ledger(PLAN, tmp_path / "cases", tmp_path)
    now[0] += 7
    ledger.take(Ran("tiled", "pass", ("bind",)))
    now[0] += 600
    assert ledger.close().seconds == 7
