"""A bug report for each new finding of a campaign."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from repro.fuzz.history.summaries import outcome_of
from repro.fuzz.journal import has_journal
from repro.model.casefile import name_of
from repro.store.files import make_folder

NEW = "new"


@dataclass(frozen=True)
class Reported:
    folder: Path
    error: str | None  # why it has no report


def report_new_findings(run: Path, kept: Path) -> Iterator[Reported]:
    """Writes each new finding's case and report into a folder of `run`/new, and copies that into `kept`.

    A report that fails stops no other. The cases are copied first, so an interruption loses only reports.
    """
    findings = outcome_of(run).findings if has_journal(run) else ()
    new = {Path(each.case): each for each in findings if each.status == "new" and each.case}
    for case in filter(Path.is_file, new):
        make_folder(run / NEW / name_of(case))
        shutil.copy(case, run / NEW / name_of(case))
    for case, finding in new.items():
        folder = run / NEW / name_of(case)
        error = _write_report(case, folder)
        if not error and not finding.surge:  # a surge's example must not replace the known defect's report
            shutil.copytree(folder, kept / folder.name, dirs_exist_ok=True)
        yield Reported(folder, error)


def _write_report(case: Path, folder: Path) -> str | None:
    """Runs `repro report` in a process of its own, and returns what it said if it failed."""
    command = [sys.executable, "-m", "repro", "report", str(case.absolute()), f"--output={folder}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    said = (done.stderr + done.stdout).strip()
    return (said or f"exit status {done.returncode}") if done.returncode else None
