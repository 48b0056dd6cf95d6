"""reports/ stays in step with the store. To update it: repro report suites/regressions -o reports"""

import re
from pathlib import Path

import pytest

from repro.compare.bisect.environments import PINS
from repro.model.casefile import name_of
from repro.model.cause import ADDS_OVERFLOW
from repro.report.facts import RUNNABLE, TEST, digest_of, read_report, report_folders
from repro.report.gathering import with_marks_of
from repro.report.pages import INDEX, index_for, issue_for
from repro.report.writing import bugs_to_report
from repro.store.folder import Store
from repro.store.layout import ISSUE

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "reports"
STORED = Store(ROOT / "suites" / "regressions").records()
BUGS = {name_of(path): record for path, record in bugs_to_report(STORED, list(PINS)[-1]).items()}


def has_a_culprit(name):
    """A function that TVM ships with its threads names no file, and a test's interpreter never overflows."""
    cause = BUGS[name].cause
    return cause is not None and not cause.damage.endswith((" in tvmscript", ADDS_OVERFLOW))


def test_each_open_defect_has_a_report_and_nothing_else_does():
    assert BUGS
    assert {folder.name for folder in report_folders(REPORTS)} == set(BUGS)


@pytest.mark.parametrize("name", BUGS)
def test_the_tracker_was_searched_and_the_report_says_what_was_found(name):
    report, record = read_report(REPORTS / name), BUGS[name]
    assert record.related is not None, "search it, then: repro mark --related or --nothing-related"
    assert report == with_marks_of(record, report), "repro report --marks-only brings the marks in"


def test_the_index_is_current():
    assert (REPORTS / INDEX).read_text() == index_for(REPORTS)


@pytest.mark.parametrize("name", BUGS)
def test_a_report_is_of_the_stored_case_and_of_the_files_that_ran(name):
    folder, record = REPORTS / name, BUGS[name]
    report = read_report(folder)
    assert (report.case_digest, report.description) == (digest_of(record.case), record.description)
    assert report.releases.keys() >= record.expect.keys()
    files = {file: digest_of((folder / file).read_text()) for file in RUNNABLE if (folder / file).exists()}
    assert {file: run.digest for file, run in report.verified.items()} == files
    assert "other_failure" not in {run.result for run in report.verified.values()}
    assert (folder / ISSUE).read_text() == issue_for(report, folder)
    assert not any(re.search(r"/(home|root|tmp|Users)/", path.read_text()) for path in folder.glob("*.*"))


@pytest.mark.parametrize("name", list(filter(has_a_culprit, BUGS)))
def test_a_report_names_its_culprit_and_has_a_test_that_failed(name):
    report = read_report(REPORTS / name)
    assert report.cause == BUGS[name].cause and report.sources
    assert report.verified[TEST].result == "reproduced"
    assert report.verified[TEST].device is None or report.cause.kind == "codegen"
    assert "not_reproduced" not in {run.result for run in report.verified.values()}
