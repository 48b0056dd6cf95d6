"""Across releases: a case's verdict on each TVM, and how it changes from one to the next."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.loading import ScriptFault, load
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import Record
from repro.model.verdict import Verdict

Change = Literal["same", "fixed", "introduced", "changed"]
_FLAKY_RUNS = 20  # so that a fault which shows in one run of four is called fixed once in 300 times


class Point(Data, frozen=True, omit_defaults=False):
    """One case on one TVM."""

    tvm: str  # the version, or the release or interpreter that could not be had
    verdict: Verdict
    on_second_device: Verdict | None = None  # the second device's, where the machine has one
    change: Change | None = None  # from the last release before it that could be checked

    @property
    def verdicts(self) -> list[Verdict]:
        """Those that say something, with the deciding one first."""
        return cross_check.together(self.verdict, self.on_second_device)

    @property
    def deciding(self) -> Verdict:
        return self.verdicts[0]


def run_on(harness: Harness, paths: Sequence[Path]) -> list[tuple[Point, Checked | None]]:
    version = harness.tvm.versions()["tvm"]

    def run(path: Path) -> tuple[Point, Checked | None]:
        try:
            # A script is run afresh: one release cannot parse another's TVMScript.
            record = load(path, harness)
            runs = _FLAKY_RUNS if any(expected.rate for expected in record.expect.values()) else 1
            checked = harness.with_cause(harness.confirm(record.case, cells=[FORK], runs=runs, explain=False))
        except ScriptFault as fault:
            return Point(version, fault.verdict), None
        except InputError as error:
            return Point(version, Verdict("not_checked", reason=str(error))), None
        ran = checked.kernel is not None and checked.verdict.stage in (None, "launch", "compare")
        point = Point(version, checked.verdict, harness.on_second_device(record.case) if ran else None)
        return point, Checked(checked.case, point.deciding, checked.kernel)

    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        return list(threads.map(run, paths))


def with_changes(points: Sequence[Point], record: Record | None) -> list[Point]:
    """`points` are in release order."""
    marked: list[Point] = []
    previous = None
    for point in _without_inconclusive_passes(points, record):
        known = point.deciding.outcome != "not_checked"
        marked.append(
            replace(point, change=_change(previous, point.deciding) if previous and known else None)
        )
        previous = point.deciding if known else previous
    return marked


def _change(before: Verdict, after: Verdict) -> Change:
    if (before.outcome, before.symptom) == (after.outcome, after.symptom):
        return "same"
    named: dict[tuple[str, str], Change] = {("fault", "pass"): "fixed", ("pass", "fault"): "introduced"}
    return named.get((before.outcome, after.outcome), "changed")


def _without_inconclusive_passes(points: Sequence[Point], record: Record | None) -> list[Point]:
    """A pass says that a fault is absent only on an executor that has shown it."""
    verdicts = [verdict for point in points for verdict in point.verdicts]
    sightings = cross_check.sightings_in(record.expect.values() if record else [], verdicts)
    return [
        Point(point.tvm, blind)
        if (blind := cross_check.inconclusive_pass(point.verdicts, sightings))
        else point
        for point in points
    ]
