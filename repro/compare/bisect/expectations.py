"""Writing what bisection saw into a case's expectations."""

from collections.abc import Sequence

from msgspec.structs import replace

from repro.compare.bisect.releases import Point
from repro.model.record import Record, release_of, release_order
from repro.store.expectations import marked, with_cause_on


def with_expectations(record: Record, points: Sequence[Point]) -> Record:
    """Of two builds of one release the first counts. A release that was not checked stays as it is."""
    checked: dict[str, Point] = {}
    for point in points:
        if point.deciding.outcome in ("pass", "fault"):
            checked.setdefault(release_of(point.tvm), point)
    updated = record
    for release in sorted(checked, key=release_order):
        verdicts, listed = checked[release].verdicts, record.expectation_for(release)
        if listed and all(
            v.executor and v.symptom in listed[1].symptoms.get(v.executor, ()) for v in verdicts
        ):
            # Nothing new, so its other symptoms and executors stay, also where they were inherited.
            updated = replace(updated, expect=updated.expect | {release: listed[1]})
            updated = with_cause_on(updated, release, checked[release].deciding)
        else:
            updated = marked(updated, release, *verdicts)
    return replace(
        updated, expect=dict(sorted(updated.expect.items(), key=lambda item: release_order(item[0])))
    )
