"""Bisecting cases over a list of TVMs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from repro.bisect.environments import interpreter_for
from repro.bisect.passes import PassBisection, bisect_passes
from repro.bisect.releases import Point, run_on, with_changes
from repro.check.harness import Harness
from repro.model.casefile import read_record
from repro.model.checked import Checked
from repro.model.errors import HarnessError
from repro.model.record import release_order
from repro.model.settings import Settings
from repro.model.verdict import Verdict


@dataclass(frozen=True)
class Row:
    case: Path
    releases: list[Point]  # oldest first
    passes_on: str | None = None  # the newest TVM on which the case fails
    passes: PassBisection | None = None

    @property
    def outcomes(self) -> set[str]:
        return {point.deciding.outcome for point in self.releases}


@dataclass(frozen=True)
class _Column:
    release: tuple[int, int]
    settings: Settings | None
    results: list[tuple[Point, Checked | None]]


def bisect_cases(
    paths: Sequence[Path],
    releases: Sequence[str],
    interpreters: Sequence[str],
    settings: Settings,
    with_passes: bool,
    say: Callable[[str], None],
) -> list[Row]:
    """A release that cannot be installed is not checked. The user's own interpreter must work."""

    def column(python: str) -> _Column:
        chosen = replace(settings, tvm_python=python)
        with Harness(chosen) as harness:
            version = harness.workers.tvm_versions["tvm"]
            say(f"running on TVM {version}")
            return _Column(release_order(version), chosen, run_on(harness, paths))

    own = [column(python) for python in interpreters]  # first, so that a mistyped path costs no download
    columns = []
    for release in releases:
        try:
            python = interpreter_for(release, lambda folder: say(f"installing into {folder}, once"))
        except HarnessError as error:
            missing = Point(release, Verdict("not_checked", reason=str(error)))
            columns.append(_Column(release_order(release), None, [(missing, None)] * len(paths)))
        else:
            columns.append(column(python))
    columns = sorted([*columns, *own], key=lambda each: each.release)
    rows = []
    for position, path in enumerate(paths):
        record = None if path.suffix == ".py" else read_record(path)
        rows.append(Row(path, with_changes([each.results[position][0] for each in columns], record)))
    if with_passes:
        for each in reversed(columns):
            _add_passes(rows, each, say)
    return rows


def _add_passes(rows: list[Row], column: _Column, say: Callable[[str], None]) -> None:
    with Harness(column.settings) as harness:  # nothing starts until it is needed
        for position, (point, checked) in enumerate(column.results):
            row = rows[position]
            if (
                row.passes is None
                and checked
                and checked.verdict.outcome == "fault"
                and checked.case.workload
            ):
                say(f"leaving out each pass of TVM {point.tvm} for {row.case.name}")
                rows[position] = replace(row, passes_on=point.tvm, passes=bisect_passes(harness, checked))
