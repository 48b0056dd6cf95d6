"""The files that a comparison leaves: a case for each defect, and the four pages that a campaign has."""

import itertools
import json
from collections.abc import Mapping
from pathlib import Path

from repro.check.titles import title
from repro.compare.dedup import Defect
from repro.compare.summary import Comparison, Entry
from repro.model.casefile import SUFFIX, name_of
from repro.model.checked import Checked
from repro.model.record import Record
from repro.render.pages import RUN_FILES, SUMMARY, JUnit, JUnitTest, render_run
from repro.store.dedup import known_as
from repro.store.files import make_folder, require_replaceable, write_file, write_record
from repro.store.folder import file_stem
from repro.store.listing import case_in_words
from repro.store.recording import record_for

_TEMPLATES = Path(__file__).with_name("templates")
_FOLDERS = {"regression": "regressions", "fix": "fixes"}


class Pages:
    """Writes a comparison's folder. It refuses at once if that would replace files of anything else."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._records: dict[str, Record] = {}
        self._is_ours = _holds_a_comparison(out)
        for name in RUN_FILES:
            require_replaceable(out / name, is_ours=lambda path: self._is_ours)
        make_folder(out)

    def keep(self, direction: str, defect: Defect, stored: Mapping[Path, Record]) -> Entry:
        """Write the defect's case file, with its result on the build where it fails, and return its entry."""
        change, cause = defect.changes[0], defect.culprit.cause
        verdict, release = change.failing.verdict, change.fails_on.tvm.release
        named = title(cause) if cause else verdict.signature or str(verdict.reason)
        record = Record(change.case, description=verdict.reason)
        if verdict.outcome == "fault":
            record = record_for(Checked(change.case, verdict, change.failing.kernel), release, {})
        known = known_as(record, stored, release) if verdict.outcome == "fault" else None
        stem = self.out / _FOLDERS[direction] / file_stem(named)
        paths = (f"{stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in itertools.count(1))
        path = next(it for it in paths if it not in self._records)
        write_record(Path(path), record)
        self._records[path] = record
        error = verdict.reason or verdict.evidence.message
        return Entry(
            named,
            verdict.fault,
            cause,
            path,
            len(defect.changes),
            defect.is_shrunk,
            error,
            defect.culprit.diff,
            name_of(known) if known else None,
        )

    def write(self, run: Comparison) -> None:
        cases = {path: case_in_words(record) for path, record in self._records.items()}
        for name, page in render_run(_TEMPLATES, run, _junit(run), cases=cases).items():
            write_file(self.out / name, page, is_ours=lambda path: self._is_ours)


def _junit(run: Comparison) -> JUnit:
    tests = []
    for it in run.regressions:
        failure = f"passed on the old build: {it.fault or 'rejected'}"
        tests.append(JUnitTest("regression", it.title, failure, f"{it.case}\n{it.error}\n{it.diff}"))
    tests += [JUnitTest("fix", it.title) for it in run.fixes]
    return JUnit("compare", "comparison", "\n".join(run.in_words()), tests)


def _holds_a_comparison(out: Path) -> bool:
    try:
        return {"regressions", "fixes", "old", "new"} <= set(json.loads((out / SUMMARY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False
