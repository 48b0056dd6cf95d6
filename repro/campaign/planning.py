"""A campaign's plan, from the options that `repro fuzz` and pytest share."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from repro.campaign.events import Plan, Started
from repro.campaign.journal import NAME, read_journal
from repro.model.errors import InputError

_SHRINK_SECONDS = 60.0
_LEAST_SHRINK_SECONDS = 10.0
_SHRINK_SHARE = 6  # a short campaign must fit several faults


def new_plan(
    seed: int | None,
    families: Sequence[str],
    cases: int | None,
    minutes: float | None,
    shrink_seconds: float | None,
) -> Plan:
    seconds = _seconds(minutes)
    if shrink_seconds is None:
        share = _SHRINK_SECONDS if seconds is None else seconds / _SHRINK_SHARE
        shrink_seconds = min(_SHRINK_SECONDS, max(_LEAST_SHRINK_SECONDS, share))
    if seed is not None and abs(seed) >= 1 << 62:
        raise InputError("the seed must be below 2**62")
    return Plan(
        secrets.randbits(32) if seed is None else seed, tuple(families), cases, seconds, shrink_seconds
    )


def resumed_plan(
    out: Path, cases: int | None, minutes: float | None, shrink_seconds: float | None
) -> tuple[Plan, Path]:
    """The latest plan in `out`'s journal, with a new total length if one is given; and its store."""
    starts = [event for _, event in read_journal(out) if isinstance(event, Started)]
    if not starts:
        raise InputError(f"{out / NAME} is empty: there is nothing to resume")
    plan = starts[-1].plan
    shrink_seconds = plan.shrink_seconds if shrink_seconds is None else shrink_seconds
    if cases is not None or minutes is not None:
        plan = Plan(plan.seed, plan.families, cases, _seconds(minutes))
    return replace(plan, shrink_seconds=shrink_seconds), Path(starts[-1].store)


def _seconds(minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < 1e7:
        raise InputError(f"a campaign's minutes must be a positive number, not {minutes:g}")
    return None if minutes is None else 60 * minutes
