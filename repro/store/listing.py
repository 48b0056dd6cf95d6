"""The store as a table, and a stored case as text for a page."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from repro.compilers.tvm.graph_script import relax_module
from repro.model.cause import Blame, Cause
from repro.model.kernel import Data
from repro.model.reach import REACHES, reach_of
from repro.model.record import Reach, Record, Thread, release_order
from repro.model.step import transformations
from repro.model.workloads import Graph, Workload
from repro.render.verdicts import describe_access, source_in_context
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


def case_in_words(record: Record) -> dict[str, str | None]:
    """Return the texts that a page shows of a case. One that does not apply is empty."""
    kernel, evidence = record.case.kernel or record.frozen, record.evidence
    line = evidence.source_line if evidence else None
    return {
        "description": record.description,
        "workload": _workload_in_words(record.case.workload),
        "steps": "\n".join(step.python() for step in record.case.steps),
        "message": "\n".join([evidence.message, *map(describe_access, evidence.accesses)])
        if evidence
        else "",
        "source": source_in_context(kernel.source, {line}) if kernel and line else "",
    }


def _workload_in_words(workload: Workload | None) -> str:
    if isinstance(workload, Graph):
        return relax_module(workload.plain())
    fields = msgspec.to_builtins(workload) or {"operator": "a raw kernel"}
    return fields.get("source") or ", ".join(f"{name}={value}" for name, value in fields.items())
