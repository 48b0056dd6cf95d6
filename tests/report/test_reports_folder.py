"""reports/ stays in step with the store. To mend it: repro report suites/regressions -o reports"""

import re
from pathlib import Path

import pytest

from repro.bisect.environments import PINS
from repro.model.casefile import SUFFIX
from repro.report.facts import ISSUE, PROGRAM, SCRIPT, digest_of, read_report, report_folders
from repro.report.pages import INDEX, index_for, issue_for
from repro.report.writing import is_open_compiler_bug
from repro.store.folder import Store

ROOT = Path(__file__).parents[2]
REPORTS = ROOT / "reports"
BUGS = {
    path.name.removesuffix(SUFFIX): record
    for path, record in Store(ROOT / "suites" / "regressions").records().items()
    if is_open_compiler_bug(record, list(PINS)[-1])
}


def test_each_open_compiler_bug_has_a_report_and_nothing_else_does():
    assert BUGS
    assert {folder.name for folder in report_folders(REPORTS)} == set(BUGS)


def test_the_index_is_current():
    assert (REPORTS / INDEX).read_text() == index_for(REPORTS)


@pytest.mark.parametrize("name", BUGS)
def test_a_report_is_of_the_stored_case_and_of_the_files_that_ran(name):
    folder, record = REPORTS / name, BUGS[name]
    report = read_report(folder)
    assert (report.case_digest, report.description) == (digest_of(record.case), record.description)
    assert report.releases.keys() >= record.expect.keys()
    files = {
        file: digest_of((folder / file).read_text()) for file in (SCRIPT, PROGRAM) if (folder / file).exists()
    }
    assert {file: run.digest for file, run in report.verified.items()} == files
    assert "other_failure" not in {run.result for run in report.verified.values()}
    assert (folder / ISSUE).read_text() == issue_for(report, folder)
    assert not any(re.search(r"/(home|root|tmp|Users)/", path.read_text()) for path in folder.glob("*.*"))
