"""Whole campaigns, through the command, on a fake Device that fails in each of the ways that a GPU can."""

import dataclasses
import json
import threading
from unittest import mock
from xml.etree import ElementTree

import fakes
import pytest

from repro import Settings
from repro.devices.registry import KINDS
from repro.fuzz.campaign import Campaign
from repro.fuzz.events import Attributed, Ran, Skipped
from repro.fuzz.journal import read_journal
from repro.model.casefile import read_record
from repro.model.plan import Plan


@pytest.fixture
def fuzz(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("repro.check.recovery.PAUSES_SECONDS", (0, 0))

    def fuzz(family, *options):
        arguments = ("fuzz", "--store", "store", "--out", "out", "--json", "--jobs", 2, *options)
        if family:
            arguments += ("--family", f"fakes:{family}", "--seed", 1, "--shrink-seconds", 1)
        with mock.patch.dict(KINDS, fakes.kinds(gpu=fakes.HARDWARE), clear=True):
            done = cli(*arguments)
        assert "Traceback" not in done.stderr
        return done, json.loads((tmp_path / "out/summary.json").read_text())

    return fuzz


def test_no_one_kernel_ends_a_campaign(fuzz, tmp_path):
    done, summary = fuzz("rough", "--cases", 150, "--fail-on-new")
    assert (done.returncode, summary["cases"], summary["findings"], summary["error"]) == (0, 150, [], None)
    assert set(summary["retried_because"]) == {
        "the fake is out of memory",
        "no answer in time",
        "its worker died",
    }
    reasons = summary["not_checked_because"]
    assert set(reasons) == {
        "the fake's driver gives error 12345",
        "ZeroDivisionError: a bug of ours",
        "it needs 33 GiB",
    }
    assert summary["passed_over"] == sum(reasons.values()) - reasons["it needs 33 GiB"]
    assert summary["checks"]["gpu"] == summary["checks"]["racecheck"] == summary["totals"]["passed"]
    kept = [read_record(path) for path in tmp_path.glob("out/unsettled/*")]
    assert len(kept) == summary["passed_over"]
    assert {record.case.kernel.source.split()[1] for record in kept} == {"odd", "bug"}
    for page in ("summary.md", "report.html"):
        assert "skipped after two errors" in (tmp_path / "out" / page).read_text()


def test_a_hang_or_a_death_that_comes_again_is_a_defect(fuzz):
    done, summary = fuzz("stuck", "--cases", 40)
    assert (done.returncode, summary["cases"]) == (0, 40)
    assert {finding["fault"] for finding in summary["findings"]} == {"timeout", "unknown"}


def test_a_kernel_that_is_only_slow_is_no_defect(fuzz):
    done, summary = fuzz("slow", "--cases", 10, "--fail-on-new", "--timeout", 10)
    assert (done.returncode, summary["findings"]) == (0, [])
    assert summary["unconfirmed"] == summary["totals"]["faults"] > 0


def test_a_draw_that_never_returns_ends_the_campaign(fuzz, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(fakes, "endless", fakes.st.integers().map(lambda _: may_end.wait(60)), raising=False)
    monkeypatch.setattr(Settings, "hang_seconds", 0.2)
    done, summary = fuzz("endless", "--cases", 3)
    may_end.set()
    assert done.returncode == 2 and "fakes:endless has been drawing one case" in summary["error"]


@pytest.mark.parametrize(("needed", "status"), [(2, 0), (99, 1)])
def test_a_failure_gets_more_rounds_and_fails_the_night_if_it_is_never_examined(
    fuzz, monkeypatch, needed, status
):
    def investigate(steps):
        failure = steps.failure
        if failure.rounds < needed:
            return dataclasses.replace(failure, rounds=failure.rounds + 1)
        return Attributed(failure.event.id, "a known fault")

    monkeypatch.setattr("repro.fuzz.campaign.investigate", investigate)
    done, summary = fuzz("stuck", "--cases", 8, "--fail-on-new")
    assert (done.returncode, summary["unexamined"]) == (status, status * summary["totals"]["faults"])
    assert summary["totals"]["faults"]


@pytest.mark.parametrize("family", ["doomed", "frozen"])
def test_a_machine_that_is_gone_ends_it_with_everything_saved(fuzz, tmp_path, family):
    done, summary = fuzz(family, "--minutes", 60)
    assert done.returncode == 3
    assert "known-good" in json.loads(done.stdout)["error"] and "known-good" in summary["error"]
    assert summary["cases"] == sum(isinstance(event, Ran) for _, event in read_journal(tmp_path / "out")) > 0
    assert summary["unexamined"] == len(list(tmp_path.glob("out/unsettled/*")))
    assert {finding["fault"] for finding in summary["findings"]} <= {"wrong_result"}
    assert summary["passed_over"] == 0


@pytest.mark.parametrize(
    ("family", "length", "cause"),
    [
        ("too_large", ("--cases", 3), "it needs 33 GiB"),
        ("broken", ("--cases", 3), "a bug of ours"),
        ("rough", ("--minutes", 1e-6), "before its first case"),
    ],
)
def test_a_campaign_that_checked_nothing_is_no_success(fuzz, tmp_path, family, length, cause):
    done, summary = fuzz(family, *length)
    assert done.returncode == 3
    assert cause in done.stderr and cause in summary["nothing_checked"]
    assert cause in ElementTree.parse(tmp_path / "out/junit.xml").find(".//error").get("message")


def test_a_family_that_is_used_up_says_so(fuzz):
    done, summary = fuzz("single", "--cases", 100)
    assert (done.returncode, summary["cases"]) == (0, 1)
    assert summary["remarks"] == ["the family fakes:single is used up: it draws nothing new"]


def test_a_bug_in_an_investigation_costs_only_that_failure(fake_harness, monkeypatch):
    monkeypatch.setattr("repro.fuzz.campaign.investigate", lambda *arguments: 1 / 0)
    monkeypatch.setattr(
        fakes, "failing", fakes.st.integers().map(lambda n: fakes.case(board="wrong", n=n)), raising=False
    )
    events = []
    Campaign(fake_harness, Plan(1, ("fakes:failing",), cases=5), {}, events.append).run()
    assert [event.error.split("\n")[-1] for event in events if isinstance(event, Skipped)] == [
        "ZeroDivisionError: division by zero"
    ] * 5


def test_one_case_in_ten_also_runs_on_the_second_device(fake_harness):
    events = []
    Campaign(fake_harness, Plan(1, ("fakes:rough",), cases=50), {}, events.append).run()
    assert sum("host" in event.checks for event in events if isinstance(event, Ran)) == 5
