"""A defect's lifecycle in its case file: its marks, fixes and returns."""

import datetime
from collections.abc import Sequence

from msgspec.structs import replace

from repro.model.kernel import Kernel
from repro.model.record import Change, Expectation, Record, Thread, case_as_found, release_order
from repro.store.files import warn


def marks_in_words(filed: str | None, wont_fix: bool, duplicate_of: str | None) -> list[str]:
    marks = (
        filed and f"filed as {filed}",
        wont_fix and "won't fix",
        duplicate_of and f"a duplicate of {duplicate_of}",
    )
    return [mark for mark in marks if mark]


def related_in_words(related: Sequence[Thread] | None) -> list[str]:
    if related is None:
        return []
    return [f"related to {thread.url}" for thread in related] or ["nothing related in the tracker"]


def with_expectation(record: Record, release: str, now: Expectation) -> Record:
    """Set the expectation for `release`. A fix or a return is also appended to `changes`."""
    listed, changes = record.expectation_for(release), record.changes
    statuses = {listed[1].status, now.status} if listed else set()
    if listed and statuses in ({"open", "fixed"}, {"diagnosed", "fixed"}):
        changes += (Change(datetime.date.today().isoformat(), release, listed[1]),)
    expect = dict(sorted((record.expect | {release: now}).items(), key=lambda item: release_order(item[0])))
    return replace(record, expect=expect, changes=changes)


def as_fixed(record: Record, release: str, repaired: Kernel | None = None) -> Record:
    """Mark the record fixed from `release` on. A `repaired` raw kernel replaces the one that failed."""
    if repaired is not None:
        record = replace(
            record, case=replace(record.case, kernel=repaired), frozen=case_as_found(record).kernel
        )
    return with_expectation(record, release, Expectation("fixed"))


def with_lifecycle_of(record: Record, other: Record, name: str) -> Record:
    """Merge the marks, reach, rates, fixes and returns of `other` into `record`, which wins a conflict."""
    for ours, theirs in ((record.filed, other.filed), (record.duplicate_of, other.duplicate_of)):
        if ours and theirs and ours != theirs:
            warn(f"{name} keeps its mark {ours}, and not {theirs}")
    is_one_case = case_as_found(record) == case_as_found(other)
    if is_one_case and len(other.changes) > len(record.changes):
        for change in other.changes:
            if now := other.expect.get(change.release):
                record = with_expectation(record, change.release, now)
        record = replace(record, changes=other.changes)
        if record.case != other.case:
            record = replace(record, case=other.case, frozen=other.frozen)
    if is_one_case:
        record = replace(record, targets=other.targets | record.targets)
    for usual in other.usual:
        record = record.with_usual(usual, keeping_ours=True)
    return replace(
        record.with_related(other.related, keeping_ours=True),
        filed=record.filed or other.filed,
        wont_fix=record.wont_fix or other.wont_fix,
        duplicate_of=record.duplicate_of or other.duplicate_of,
        reach=record.reach or other.reach,
        reached_by=record.reached_by or other.reached_by,
        breaks=tuple(dict.fromkeys((*record.breaks, *other.breaks))),
    )
