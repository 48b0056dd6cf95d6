"""The tests in reports/ that need no GPU still fail, each for the reason that its report records."""

from pathlib import Path

from repro.compilers.diagnosis import normalize
from repro.report.facts import TEST, read_report, report_folders
from repro.report.regression.writer import excerpt, failure_of

REPORTS = Path(__file__).parents[3] / "reports"


def reason(output):
    """What differs in a wrong result is left out, since memory that nothing wrote holds anything."""
    return normalize(output).partition(" rtol=")[0]


def test_each_fails_for_its_recorded_reason(harness):
    recorded, seen = {}, {}
    for folder in report_folders(REPORTS):
        if (test := read_report(folder).regression.test) and not test.needs_gpu:
            ran = failure_of(harness, (folder / TEST).read_text())
            seen[folder.name] = "it passes" if ran.status == 0 else reason(excerpt(ran.output))
            recorded[folder.name] = reason(test.output)
    assert recorded, "write the reports again: repro report suites/regressions -o reports"
    assert seen == recorded
