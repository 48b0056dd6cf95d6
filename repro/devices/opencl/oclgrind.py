"""Finding Oclgrind, and parsing the reports that it prints."""

import re
import shutil
from pathlib import Path
from typing import Literal

from repro.model.verdict import Access, Evidence, Index3, Observation, not_checked

NAME = "Oclgrind"  # of its platform
# Without optimisation, each access of the source happens and has its line.
OPTIONS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_BUILD_OPTIONS": "-O0", "OCLGRIND_NUM_THREADS": "1"}
# With any of these from the user's environment, reports would go elsewhere or work-groups be skipped.
HIDING_OPTIONS = ("OCLGRIND_LOG", "OCLGRIND_QUICK", "OCLGRIND_INTERACTIVE")
# A process prints only so many reports in its life. Printing is slow, so a flood is first cut short.
REPORTS_AT_FIRST, REPORTS_AT_MOST = 1000, 100_000
REPORT_LIMIT_HIT = "oclgrind-fell-silent"  # the rule of a run whose later reports were suppressed
_LIMIT_MESSAGE = "errors generated - suppressing further errors"
_COMMAND, _LIBRARY = "oclgrind", "liboclgrind-rt-icd.so"
_SPACES: dict[str, Literal["global", "shared", "local"]] = {
    "global": "global",
    "local": "shared",
    "private": "local",
}
_HEADING = re.compile(r"^(?=\S)", re.MULTILINE)  # the rest of a report is indented
_INVALID = re.compile(r"Invalid (read|write) of size (\d+) at (\w+) memory")
_UNALIGNED = re.compile(r"Invalid memory (load|store) - source pointer is not aligned")
_RACE = re.compile(r"(Read|Write)-write data race at (\w+) memory")
_STORE = re.compile(r"^\s*store |vstore")
_TRIPLE = r"\((\d+),(\d+),(\d+)\)"
_ENTITY = re.compile(rf"Local{_TRIPLE} Group{_TRIPLE}\n(.*)(?:\n\s*At line (\d+))?")


def find_library() -> Path | None:
    """Return Oclgrind's ICD library, from the installation that has the `oclgrind` command."""
    if (command := shutil.which(_COMMAND)) is None:
        return None
    prefix = Path(command).resolve().parents[1]
    return next((path for folder in ("lib*", "lib*/*") for path in prefix.glob(f"{folder}/{_LIBRARY}")), None)


def read_reports(printed: str) -> Observation | None:
    """Return the worst fault that Oclgrind printed, or None. An unknown report gives `not_checked`."""
    reports = [report.strip() for report in _HEADING.split(printed) if report.strip()]
    faults = list(filter(None, map(_fault_in, reports)))
    if hit_report_limit(printed):  # prefer a race of two writes, since one with a read may be harmless
        faults.sort(key=lambda fault: is_race(fault) and has_a_read(fault))
    if faults:
        # Races are printed at the next barrier, but an overrun or a lost barrier explains them.
        return min(faults, key=is_race)
    # A bad index comes with an invalid access, unless it only reaches another row of the same array.
    unknown = [each for each in reports if not each.startswith(("Index (", "Oclgrind: "))]
    return not_checked(f"Oclgrind cannot run it: {' '.join(unknown[0].split())[:300]}") if unknown else None


def hit_report_limit(printed: str) -> bool:
    """Whether Oclgrind has stopped printing reports. Harmless ones count, and it says so only once."""
    return _LIMIT_MESSAGE in printed


def is_race(seen: Observation) -> bool:
    return seen.rule in ("shared-race", "global-race")


def has_a_read(seen: Observation) -> bool:
    return any(access.kind == "read" for access in seen.evidence.accesses)


def _fault_in(report: str) -> Observation | None:
    heading = report.partition("\n")[0]
    if found := _INVALID.match(heading):
        rule = f"out-of-bounds-{found[1]}"
        message = f"a {found[2]}-byte {found[1]} outside its array in {found[3]} memory"
        accesses = _accesses(report, found[3], found[1] == "write", int(found[2]))
    elif found := _RACE.match(heading):
        rule, message = f"{_SPACES[found[2]]}-race", f"{found[1].lower()}-write race in {found[2]} memory"
        accesses = _accesses(report, found[2])
    elif found := _UNALIGNED.match(heading):
        rule = "misaligned-access"
        message = f"a {found[1]} through a pointer that is not aligned for its type"
        accesses = _accesses(report, "", found[1] == "store")
    elif heading.startswith("Work-group divergence"):
        line = re.search(r"At line (\d+)", report)
        evidence = Evidence("not all work-items reach the same barrier", line=int(line[1]) if line else None)
        return Observation("fault", "launch", "barrier-divergence", evidence)
    else:
        return None
    return Observation("fault", "launch", rule, Evidence(message, accesses))


def _accesses(
    report: str, space: str, writes: bool | None = None, width: int | None = None
) -> tuple[Access, ...]:
    """Return the report's accesses. With `writes` None, as for a race, each instruction tells its kind."""
    function = re.search(r"Kernel: +(\w+)", report)

    def index(numbers: tuple[str, ...]) -> Index3:
        return int(numbers[0]), int(numbers[1]), int(numbers[2])

    return tuple(
        Access(
            "write" if (_STORE.search(found[6]) if writes is None else writes) else "read",
            _SPACES.get(space),
            width=width,
            thread=index(found[:3]),
            block=index(found[3:6]),
            function=function[1] if function else None,
            line=int(found[7]) if found[7] else None,
        )
        for found in _ENTITY.findall(report)
    )
