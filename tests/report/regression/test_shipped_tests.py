"""The tests in reports/ that need no GPU still fail, each for the reason that its report records."""

from pathlib import Path

from repro.compilers.diagnosis import normalize
from repro.report.facts import TEST, read_report, report_folders
from repro.report.regression.writer import excerpt, failure_of

REPORTS = Path(__file__).parents[3] / "reports"


def test_each_fails_for_its_recorded_reason(harness):
    recorded, seen = {}, {}
    for folder in report_folders(REPORTS):
        if (test := read_report(folder).regression.test) and not test.needs_gpu:
            ran = failure_of(harness, (folder / TEST).read_text())
            seen[folder.name] = "it passes" if ran.status == 0 else normalize(excerpt(ran.output))
            recorded[folder.name] = normalize(test.output)
    assert recorded, "write the reports again: repro report suites/regressions -o reports"
    assert seen == recorded
