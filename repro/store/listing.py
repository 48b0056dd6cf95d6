"""The store as a table."""

from collections.abc import Mapping
from pathlib import Path

from repro.model.cause import Blame, Cause
from repro.model.kernel import Data
from repro.model.reach import REACHES, reach_of
from repro.model.record import Reach, Record, Thread, release_order
from repro.model.step import transformations
from repro.store.dedup import title_of

_ORDER = ("regressed", "open", "fixed", "diagnosed", "passes")


class Row(Data, frozen=True, omit_defaults=False):
    status: str  # on the newest listed release
    blame: Blame | None
    signature: str | None
    description: str | None
    releases: dict[str, str]
    steps: int  # not counting look-ups such as get_loops
    case: str
    title: str | None
    cause: Cause | None
    duplicate_of: str | None
    filed: str | None
    wont_fix: bool
    related: tuple[Thread, ...] | None = None
    reach: Reach | None = None  # None for a case that is no defect
    breaks: tuple[str, ...] = ()


def rows_of(records: Mapping[Path, Record]) -> list[Row]:
    """Return a row for each case, by status and then by reach."""

    def order(row: Row) -> tuple[int, int, str, str]:
        return _ORDER.index(row.status), REACHES.index(row.reach or "manual"), row.title or "", row.case

    return sorted((row_for(case, record) for case, record in records.items()), key=order)


def row_for(path: Path, record: Record) -> Row:
    releases: dict[str, str] = {r: record.expect[r].status for r in sorted(record.expect, key=release_order)}
    *earlier, status = releases.values() or ["passes"]
    was = {*earlier, *(change.was.status for change in record.changes)}
    if status == "open" and {"fixed", "passes"} & was:
        status = "regressed"
    steps = len(transformations(record.case.steps))
    return Row(
        status,
        record.blame,
        record.signature,
        record.description,
        releases,
        steps,
        str(path),
        title_of(record),
        record.cause,
        record.duplicate_of,
        record.filed,
        record.wont_fix,
        record.related,
        None if status in ("diagnosed", "passes") else reach_of(record),
        record.breaks,
    )


def open_defects(rows: list[Row]) -> int:
    """Count the open defects. Duplicates, and cases that share a title, count once."""
    is_open = (row for row in rows if row.status in ("open", "regressed") and not row.duplicate_of)
    return len({row.title or row.case for row in is_open})
