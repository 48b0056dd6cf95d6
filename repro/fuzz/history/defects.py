"""Each defect's history, from the store and the runs."""

import contextlib
import datetime
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

from repro.check.titles import component
from repro.fuzz.history.runs import HistoryRun, News, Sighting
from repro.model.casefile import name_of
from repro.model.kernel import Data
from repro.model.reach import priority, reach_of
from repro.model.record import Reach, Record, expectations_of, release_order, symptoms_of
from repro.store.dedup import defect_of, title_of
from repro.store.listing import row_for

State = Literal[
    "new", "surge", "returned", "regressed", "open", "filed", "wont_fix", "duplicate", "fixed", "unstored"
]
STATES: tuple[State, ...] = get_args(State)  # the most urgent first
NO_COMPONENT = "No known cause"
OWN_KERNELS = "Your own kernels"
_BY_BLAME = {"schedule": "Schedules", "environment": "The environment"}
_Seen = list[tuple[HistoryRun, Sighting]]


class DefectHistory(Data, frozen=True, omit_defaults=False):
    name: str
    title: str
    component: str
    state: State
    first_seen: datetime.date | None
    last_seen: datetime.date | None
    hits: int
    hits_by_night: dict[datetime.date, int]
    news: dict[datetime.date, News]
    releases: tuple[str, ...] = ()  # on which its case is open, or campaigns have hit it
    case: str | None = None
    filed: str | None = None
    duplicate_of: str | None = None
    reach: Reach | None = None  # None for what is not stored, or is no defect
    breaks: tuple[str, ...] = ()


def defects_in(stored: Mapping[Path, Record], runs: Sequence[HistoryRun]) -> list[DefectHistory]:
    """List the stored defects, and those that campaigns hit but the store lacks. `runs` are in date order.

    The latest night's news comes first, then the open defects by their `priority`, and then the rest.
    """
    names = {name_of(path) for path in stored}
    # A case that was renamed, or merged into another, is found again by its title.
    by_title = {title_of(it): name_of(path) for path, it in stored.items() if not it.duplicate_of}
    seen: defaultdict[str, _Seen] = defaultdict(list)
    for run in runs:
        for each in run.sightings:
            name = each.name if each.name in names else by_title.get(each.title, each.name)
            seen[name].append((run, each))
    latest = runs[-1].date if runs else None
    defects = [
        _stored(path, record, seen[name_of(path)], latest)
        for path, record in stored.items()
        if _is_shown(record, seen[name_of(path)])
    ]
    defects += [_unstored(name, rows) for name, rows in seen.items() if name not in names]
    ranks = {str(path): priority(reach_of(it), [*symptoms_of(it)], it.breaks) for path, it in stored.items()}

    def order(defect: DefectHistory) -> tuple[object, ...]:
        state = "open" if defect.state in ("regressed", "filed") else defect.state
        return STATES.index(state), ranks.get(defect.case or "", ()), -defect.hits, defect.name

    return sorted(defects, key=order)


def _is_shown(record: Record, seen: _Seen) -> bool:
    """Whether it is or was a defect, or a campaign reported it. Healthy and negative cases are not shown."""
    if any(expected.status in ("open", "fixed") for expected in expectations_of(record)):
        return True
    if record.case.is_raw and (seen or (record.signature and "family" in record.provenance)):
        return True
    return any(sighting.news for _, sighting in seen)


def _component(record: Record) -> str:
    if cause := defect_of(record):
        return component(cause)
    return OWN_KERNELS if record.case.is_raw else _BY_BLAME.get(record.blame or "", NO_COMPONENT)


def _stored(path: Path, record: Record, seen: _Seen, latest: datetime.date | None) -> DefectHistory:
    hits, news, row = _hits(seen), _news(seen), row_for(path, record)
    dates = list(hits)
    with contextlib.suppress(ValueError):  # provenance is free-form
        dates.append(datetime.date.fromisoformat(str(record.provenance.get("date"))))
    tonight = news.get(latest) if latest else None
    applies: dict[State, object] = {
        "returned": tonight == "returned",
        "fixed": row.status in ("fixed", "passes"),
        "surge": tonight == "surge",
        "duplicate": record.duplicate_of,
        "wont_fix": record.wont_fix,
        "filed": record.filed,
        "new": tonight == "new",
        "regressed": row.status == "regressed",
        "open": True,
    }
    return DefectHistory(
        name_of(path),
        row.title or name_of(path),
        _component(record),
        next(state for state in applies if applies[state]),
        min(dates, default=None),
        max(dates, default=None),
        sum(hits.values()),
        hits,
        news,
        _releases(row.releases, seen),
        str(path),
        record.filed,
        record.duplicate_of,
        row.reach,
        record.breaks,
    )


def _unstored(name: str, seen: _Seen) -> DefectHistory:
    hits, title = _hits(seen), seen[-1][1].title
    first, last, total = min(hits, default=None), max(hits, default=None), sum(hits.values())
    return DefectHistory(
        name,
        title,
        "Not in the store",
        "unstored",
        first,
        last,
        total,
        hits,
        _news(seen),
        _releases({}, seen),
    )


def _releases(listed: Mapping[str, str], seen: _Seen) -> tuple[str, ...]:
    """Return the releases that have the defect. The store decides, unless a later campaign saw it return."""
    latest = {
        run.release: sighting for run, sighting in seen if run.release and (sighting.hits or sighting.news)
    }
    hit = {
        release
        for release, sighting in latest.items()
        if sighting.news == "returned" or (sighting.hits and release not in listed)
    }
    return tuple(sorted(hit | {it for it in listed if listed[it] == "open"}, key=release_order))


def _hits(seen: _Seen) -> dict[datetime.date, int]:
    hits = Counter[datetime.date]()
    for run, sighting in seen:
        hits[run.date] += sighting.hits
    return dict(+hits)


def _news(seen: _Seen) -> dict[datetime.date, News]:
    """Return each night's news. If a night has several runs, any other news replaces a fix."""
    ranked = sorted(seen, key=lambda entry: entry[1].news != "fixed")
    return dict(sorted({run.date: sighting.news for run, sighting in ranked if sighting.news}.items()))
