"""Bisecting cases over a list of TVMs."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from repro.check.harness import Harness
from repro.compare.bisect.environments import open_release
from repro.compare.bisect.releases import Point, run_on, with_changes
from repro.model.casefile import read_record
from repro.model.checked import Checked
from repro.model.errors import HarnessError
from repro.model.record import release_order
from repro.model.settings import Settings
from repro.model.verdict import Verdict
from repro.reduce.pass_search import PassBisection, bisect_passes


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
    """Run each case on each release and interpreter.

    A release that cannot be installed, or whose TVM does not work, is not checked. If the TVM of one of
    `interpreters` does not work, it raises HarnessError.
    """

    def open_tvm(python: str) -> Harness:
        with contextlib.ExitStack() as on_error:
            harness = on_error.enter_context(Harness(replace(settings, tvm_python=python)))
            harness.tvm.require_working()
            on_error.pop_all()
        return harness

    def column(harness: Harness) -> _Column:
        with harness:
            version = harness.tvm.versions()["tvm"]
            say(f"running on TVM {version}")
            return _Column(release_order(version), harness.settings, run_on(harness, paths))

    # First, so that a mistyped path costs no download.
    own = [column(open_tvm(python)) for python in interpreters]
    columns = []
    for release in releases:
        try:
            harness = open_release(release, open_tvm, say)
        except HarnessError as error:
            missing = Point(release, Verdict("not_checked", reason=str(error)))
            columns.append(_Column(release_order(release), None, [(missing, None)] * len(paths)))
        else:
            columns.append(column(harness))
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
                and not checked.case.is_raw
            ):
                say(f"leaving out each pass of TVM {point.tvm} for {row.case.name}")
                rows[position] = replace(row, passes_on=point.tvm, passes=bisect_passes(harness, checked))
