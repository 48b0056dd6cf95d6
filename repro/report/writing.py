"""Writing a report's folder, and a folder of reports."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model import limits
from repro.model.errors import HarnessError, InputError
from repro.model.record import Record
from repro.model.text import read_text
from repro.model.verdict import Verdict
from repro.report.facts import FACTS, ISSUE, PROGRAM, SCRIPT, Report, digest_of, encode_report, read_report
from repro.report.gathering import case_to_print, gather, leanest, observe
from repro.report.pages import INDEX, INDEX_HEADING, index_for, issue_for
from repro.report.program import program_for
from repro.report.script import script_for
from repro.report.verifying import verify
from repro.store.files import require_replaceable, set_aside, write_file

_NAMES = (FACTS, ISSUE, SCRIPT, PROGRAM)


@dataclass(frozen=True)
class Written:
    folder: Path
    verdict: Verdict
    report: Report | None  # None where the case did not fail, and nothing was written


def is_open_compiler_bug(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return record.blame == "compiler" and listed is not None and listed[1].status == "open"


def write_report(harness: Harness, record: Record, folder: Path) -> Written:
    """Only a folder that holds a report has its files replaced, and those that were edited are kept."""
    files = _Files(folder)
    checked, other = observe(harness, record)
    if checked.verdict.outcome != "fault":
        return Written(folder, checked.verdict, None)
    report = gather(harness, record, checked, other)
    case = leanest(harness, case_to_print(record, checked), checked)
    texts = {SCRIPT: script_for(report, case, checked.kernel)}
    if checked.kernel is not None and report.verdict.fault != "init_after_fork":
        texts[PROGRAM] = program_for(report, checked.kernel)
    verified = files.earlier.verified if files.earlier else {}
    report = replace(
        report, verified=verified, generated={name: digest_of(text) for name, text in texts.items()}
    )
    if files.earlier is None:
        # So that the folder is a report's even if this is cut short.
        files.write(FACTS, encode_report(report))
    for name, text in texts.items():
        files.write(name, text)
    if PROGRAM not in texts:
        files.remove(PROGRAM)
    return _verify_and_save(harness, report, files)


def verify_again(harness: Harness, folder: Path) -> Written:
    return _verify_and_save(harness, read_report(folder), _Files(folder))


def require_not_an_output(source: Path, folder: Path) -> None:
    for name in _NAMES:
        require_replaceable(folder / name, lambda path: not path.samefile(source))


def one_of_many(job: Callable[[], Written], folder: Path) -> Written:
    """Trouble with one report does not cost the others."""
    try:
        return job()
    except (InputError, HarnessError) as error:
        return Written(folder, Verdict("not_checked", reason=str(error)), None)


def require_free_index(parent: Path) -> None:
    require_replaceable(parent / INDEX, _is_index)


def write_index(parent: Path) -> None:
    write_file(parent / INDEX, index_for(parent), _is_index)


def _is_index(path: Path) -> bool:
    return read_text(path, limits.CASE_FILE_BYTES).startswith(f"{INDEX_HEADING}\n")


class _Files:
    """A report's folder as it was found. One that has files of these names, but no report, is refused."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.earlier = folder, None
        with contextlib.suppress(InputError):
            self.earlier = read_report(folder)
        for name in _NAMES:
            require_replaceable(folder / name, lambda path: self.earlier is not None)
        self._edited = {
            name
            for name in (ISSUE, SCRIPT, PROGRAM)
            if (folder / name).exists() and not self._is_as_written(name)
        }

    def write(self, name: str, text: str) -> None:
        write_file(
            self.folder / name, text, is_ours=lambda path: True, was_edited=lambda path: name in self._edited
        )

    def remove(self, name: str) -> None:
        if name in self._edited:
            set_aside(self.folder / name)
        (self.folder / name).unlink(missing_ok=True)

    def _is_as_written(self, name: str) -> bool:
        if self.earlier is None:
            return False
        # An older report has only the digests of the files as they were last run.
        digests = self.earlier.generated or {file: run.digest for file, run in self.earlier.verified.items()}
        try:
            text = read_text(self.folder / name, limits.CASE_FILE_BYTES)
            return (
                text == issue_for(self.earlier, self.folder)
                if name == ISSUE
                else digest_of(text) == digests.get(name)
            )
        except InputError:
            return False


def _verify_and_save(harness: Harness, report: Report, files: _Files) -> Written:
    report = verify(harness, report, files.folder)
    files.write(ISSUE, issue_for(report, files.folder))
    files.write(FACTS, encode_report(report))
    return Written(files.folder, report.verdict, report)
