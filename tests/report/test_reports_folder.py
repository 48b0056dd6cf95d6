"""reports/ stays in step with the store. To update it: repro report suites/regressions -o reports"""

import re
from pathlib import Path

import pytest

from repro.compare.bisect.environments import PINS
from repro.model.casefile import name_of
from repro.model.reach import reach_of
from repro.model.workloads import Graph
from repro.report.facts import RUNNABLE, SCRIPT, TEST, digest_of, read_report, report_folders
from repro.report.gathering import with_marks_of
from repro.report.index import FILE_FIRST, INDEX, index_for
from repro.report.pages import issue_for
from repro.report.writing import bugs_to_report
from repro.store.folder import Store
from repro.store.layout import ISSUE

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "reports"
STORED = Store(ROOT / "suites" / "regressions").records()
BUGS = {name_of(path): record for path, record in bugs_to_report(STORED, list(PINS)[-1]).items()}


def test_each_open_defect_has_a_report_and_nothing_else_does():
    assert BUGS
    assert {folder.name for folder in report_folders(REPORTS)} == set(BUGS)


@pytest.mark.parametrize("name", BUGS)
def test_the_tracker_was_searched_and_the_report_says_what_was_found(name):
    report, record = read_report(REPORTS / name), BUGS[name]
    assert record.related is not None, "search it, then: repro mark --related or --nothing-related"
    assert report == with_marks_of(record, report), "repro report --marks-only brings the marks in"


def test_the_index_is_current():
    index = (REPORTS / INDEX).read_text()
    assert index == index_for(REPORTS)
    assert len(re.findall(r"^\d+\. \[", index, re.MULTILINE)) == FILE_FIRST


@pytest.mark.parametrize("name", BUGS)
def test_a_report_is_of_the_stored_case_and_of_the_files_that_ran(name):
    folder, record = REPORTS / name, BUGS[name]
    report = read_report(folder)
    assert (report.case_digest, report.description) == (digest_of(record.case), record.description)
    assert (report.reach, report.road_digest) == (
        reach_of(record),
        record.reached_by and digest_of(record.reached_by),
    )
    assert report.releases.keys() >= record.expect.keys()
    files = {file: digest_of((folder / file).read_text()) for file in RUNNABLE if (folder / file).exists()}
    assert {file: run.digest for file, run in report.verified.items()} == files
    assert "other_failure" not in {run.result for run in report.verified.values()}
    assert report.only_on or all(run.device for run in report.verified.values() if run.result == "not_run")
    assert (folder / ISSUE).read_text() == issue_for(report, folder)
    assert not any(re.search(r"/(home|root|tmp|Users)/", path.read_text()) for path in folder.glob("*.*"))


@pytest.mark.parametrize("name", BUGS)
def test_a_report_names_its_culprit_and_has_a_test_that_failed_or_says_why_not(name):
    report = read_report(REPORTS / name)
    assert (report.cause is None) == (BUGS[name].cause is None) or report.road
    if report.cause and report.cause.kind in ("primitive", "pass", "rule", "codegen"):
        assert report.cause.frame or report.sources
    if not report.regression.no_test:
        assert report.verified[TEST].result == "reproduced"


@pytest.mark.parametrize(
    "name", [name for name, it in BUGS.items() if isinstance((it.reached_by or it.case).workload, Graph)]
)
def test_a_defect_that_has_a_relax_model_is_reported_from_it(name):
    report = read_report(REPORTS / name)
    assert report.road.is_model and "@R.function" in (REPORTS / name / ISSUE).read_text()
    assert report.verified[SCRIPT].result != "not_reproduced"
