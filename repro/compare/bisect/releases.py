"""Running cases on a series of TVM releases, and finding where each one's verdict changes."""

import ast
import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.loading import ScriptFault, load
from repro.compare.bisect.environments import open_release
from repro.model import limits
from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import Data
from repro.model.record import Record, release_of, release_order
from repro.model.settings import Settings
from repro.model.text import read_text, without_fence
from repro.model.verdict import Verdict
from repro.reduce.pass_search import PassBisection, bisect_passes
from repro.store.expectations import marked, with_cause_on
from repro.store.files import update_record
from repro.store.folder import Store

Transition = Literal["same", "fixed", "introduced", "changed"]
_FLAKY_RUNS = 20  # so that a fault which shows in one run of four is called fixed once in 300 times


class OnRelease(Data, frozen=True, omit_defaults=False):
    """The result of one case on one TVM."""

    tvm: str  # the version, or the release or interpreter that could not be opened
    verdict: Verdict
    on_second_device: Verdict | None = None  # the cross-check, if the machine has a second device
    change: Transition | None = None  # from the last release before it that could be checked

    @property
    def verdicts(self) -> list[Verdict]:
        """The verdicts of the devices that have one, with the deciding one first."""
        return cross_check.together(self.verdict, self.on_second_device)

    @property
    def deciding(self) -> Verdict:
        return self.verdicts[0]


def _run_on(harness: Harness, paths: Sequence[Path]) -> list[tuple[OnRelease, Checked | None]]:
    version = harness.tvm.versions()["tvm"]

    def run(path: Path) -> tuple[OnRelease, Checked | None]:
        try:
            # A script is run afresh: one release cannot parse another's TVMScript.
            record = load(path, harness)
            runs = _FLAKY_RUNS if any(expected.rate for expected in record.expect.values()) else 1
            checked = harness.with_cause(harness.confirm(record.case, cells=[FORK], runs=runs, explain=False))
        except ScriptFault as fault:
            return OnRelease(version, fault.verdict), None
        except InputError as error:
            return OnRelease(version, Verdict("not_checked", reason=str(error))), None
        ran = checked.kernel is not None and checked.verdict.stage in (None, "launch", "compare")
        point = OnRelease(version, checked.verdict, harness.on_second_device(record.case) if ran else None)
        return point, Checked(checked.case, point.deciding, checked.kernel)

    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        return list(threads.map(run, paths))


def with_changes(points: Sequence[OnRelease], record: Record | None) -> list[OnRelease]:
    """Mark how each result differs from the last checked one before it. `points` are in release order."""
    marked: list[OnRelease] = []
    previous = None
    for point in _without_inconclusive_passes(points, record):
        known = point.deciding.outcome != "not_checked"
        change = _change(previous, point.deciding) if previous and known else None
        marked.append(replace(point, change=change))
        previous = point.deciding if known else previous
    return marked


def _change(before: Verdict, after: Verdict) -> Transition:
    if (before.outcome, before.symptom) == (after.outcome, after.symptom):
        return "same"
    named: dict[tuple[str, str], Transition] = {("fault", "pass"): "fixed", ("pass", "fault"): "introduced"}
    return named.get((before.outcome, after.outcome), "changed")


def _without_inconclusive_passes(points: Sequence[OnRelease], record: Record | None) -> list[OnRelease]:
    """Turn a pass into `not_checked` if its executor has never shown the fault."""
    verdicts = [verdict for point in points for verdict in point.verdicts]
    sightings = cross_check.sightings_in(record.expect.values() if record else [], verdicts)
    return [
        OnRelease(point.tvm, inconclusive)
        if (inconclusive := cross_check.inconclusive_pass(point.verdicts, sightings))
        else point
        for point in points
    ]


@dataclass(frozen=True)
class BisectedCase:
    case: Path
    releases: list[OnRelease]  # oldest first
    passes_on: str | None = None  # the newest TVM on which the case fails
    passes: PassBisection | None = None

    @property
    def outcomes(self) -> set[str]:
        return {point.deciding.outcome for point in self.releases}


@dataclass(frozen=True)
class _Column:
    """The results of all cases on one TVM. `settings` is None if that TVM could not be installed."""

    release: tuple[int, int]
    settings: Settings | None
    results: list[tuple[OnRelease, Checked | None]]


def bisect_cases(
    paths: Sequence[Path],
    releases: Sequence[str],
    interpreters: Sequence[str],
    settings: Settings,
    with_passes: bool,
    say: Callable[[str], None],
) -> list[BisectedCase]:
    """Run each case on each release and interpreter.

    A release that cannot be installed, or whose TVM does not work, is not checked. If the TVM of one of
    `interpreters` does not work, it raises HarnessError.
    """

    def open_tvm(python: str) -> Harness:
        with contextlib.ExitStack() as on_error:
            harness = on_error.enter_context(Harness(dataclasses.replace(settings, tvm_python=python)))
            harness.tvm.require_working()
            on_error.pop_all()
        return harness

    def column(harness: Harness) -> _Column:
        with harness:
            version = harness.tvm.versions()["tvm"]
            say(f"running on TVM {version}")
            return _Column(release_order(version), harness.settings, _run_on(harness, paths))

    # First, so that a mistyped path costs no download.
    own = [column(open_tvm(python)) for python in interpreters]
    columns = []
    for release in releases:
        try:
            harness = open_release(release, open_tvm, say)
        except HarnessError as error:
            missing = OnRelease(release, Verdict("not_checked", reason=str(error)))
            columns.append(_Column(release_order(release), None, [(missing, None)] * len(paths)))
        else:
            columns.append(column(harness))
    columns = sorted([*columns, *own], key=lambda each: each.release)
    rows = []
    for position, path in enumerate(paths):
        record = None if path.suffix == ".py" else read_record(path)
        rows.append(BisectedCase(path, with_changes([each.results[position][0] for each in columns], record)))
    if with_passes:
        for each in reversed(columns):
            _add_passes(rows, each, say)
    return rows


def _add_passes(rows: list[BisectedCase], column: _Column, say: Callable[[str], None]) -> None:
    with Harness(column.settings) as harness:  # nothing starts until it is needed
        for position, (point, checked) in enumerate(column.results):
            row = rows[position]
            if row.passes or not checked or checked.verdict.outcome != "fault" or checked.case.is_raw:
                continue
            say(f"leaving out each pass of TVM {point.tvm} for {row.case.name}")
            passes = bisect_passes(harness, checked)
            rows[position] = dataclasses.replace(row, passes_on=point.tvm, passes=passes)


def with_expectations(record: Record, points: Sequence[OnRelease]) -> Record:
    """Return the record with an expectation for each checked release. Of two builds, the first counts."""
    checked: dict[str, OnRelease] = {}
    for point in points:
        if point.deciding.outcome in ("pass", "fault"):
            checked.setdefault(release_of(point.tvm), point)
    updated = record
    for release in sorted(checked, key=release_order):
        verdicts, listed = checked[release].verdicts, record.expectation_for(release)
        known = listed[1].symptoms if listed else {}
        if listed and all(v.executor and v.symptom in known.get(v.executor, ()) for v in verdicts):
            # No new symptom was seen, so the expectation stays whole, even if it was inherited.
            updated = replace(updated, expect=updated.expect | {release: listed[1]})
            updated = with_cause_on(updated, release, checked[release].deciding)
        else:
            updated = marked(updated, release, *verdicts)
    in_order = sorted(updated.expect.items(), key=lambda item: release_order(item[0]))
    return replace(updated, expect=dict(in_order))


def cases_at(case: Path, write: bool) -> tuple[list[Path], dict[Path, str]]:
    """Return the cases and any damaged files in their folder. Refuse bad input before installing anything."""
    if case.is_dir():
        records, damaged = Store(case).read()
        if records:
            return list(records), damaged
        raise InputError("\n".join(damaged.values()) or f"{case} holds no *.repro.json file")
    if case.suffix != ".py":
        read_record(case)
    elif write:
        raise InputError("--write needs a case file: `repro shrink` makes one from a script")
    else:
        try:
            ast.parse(without_fence(read_text(case, limits.TVMSCRIPT_BYTES)))
        except SyntaxError as error:
            raise InputError(f"{case}, line {error.lineno}: {error.msg}") from None
    return [case], {}


def write_expectations(rows: Sequence[BisectedCase], say: Callable[[str], None]) -> None:
    for row in rows:
        record = read_record(row.case)
        updated = with_expectations(record, row.releases)
        if updated != record and not record.case.is_raw:  # a raw kernel does not depend on TVM
            update_record(row.case, updated)
            say(f"updated {row.case}")
