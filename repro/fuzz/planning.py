"""A campaign's plan and ledger, from the options that `repro fuzz` and pytest share."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from generators.families import load_families
from repro.fuzz.events import Started
from repro.fuzz.journal import read_journal
from repro.fuzz.ledger import RUNS, Ledger, latest_run_folder, new_run_folder
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.settings import TargetKind
from repro.store import DEFAULT_STORE
from repro.store.layout import JOURNAL

_DEFAULT_MINUTES = 2.0
_SHORT_CASES = 24
_SHORT_SHRINK_SECONDS = 5.0
_SHORT_FAMILIES = ("tiled", "pooling")  # the others need a campaign's time to examine what they find
_SHRINK_SECONDS = 60.0
_LEAST_SHRINK_SECONDS = 10.0
_SHRINK_SHARE = 6  # of its length, so that a short campaign can shrink several defects


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a user may ask of a campaign. None leaves a choice to the defaults, or to the resumed journal."""

    seed: int | None = None
    families: Sequence[str] = ()
    cases: int | None = None
    minutes: float | None = None
    shrink_seconds: float | None = None
    store: Path | None = None
    out: Path | None = None
    resume: bool = False
    recheck: bool | None = None
    target: TargetKind | None = None
    arch: str | None = None
    root: Path = Path()  # the project's folder, under which the default store and run folders lie


def ledger_opener(options: Options) -> Callable[[], Ledger]:
    """Check the options, and return a function that opens the ledger. Only that writes anything."""
    if options.resume:
        out = options.out or latest_run_folder(options.root / RUNS)
        plan, store = resumed_plan(out, options.cases, options.minutes, options.shrink_seconds)
        if (plan.target or "cuda", plan.arch) != (options.target or "cuda", options.arch):
            arch = f"--arch {plan.arch}" if plan.arch else "no --arch"
            began = f"--target {plan.target or 'cuda'} and {arch}"
            raise InputError(f"the campaign in {out} began with {began}: resume it with the same")
    else:
        out, store = options.out or new_run_folder(options.root / RUNS), options.root / DEFAULT_STORE
        minutes = _DEFAULT_MINUTES if options.cases is None and options.minutes is None else options.minutes
        plan = new_plan(options.seed, options.families, options.cases, minutes, options.shrink_seconds)
    load_families(plan.families)
    plan = replace(plan, target=options.target, arch=options.arch)
    plan = plan if options.recheck is None else replace(plan, recheck=options.recheck)
    return partial(Ledger, plan, options.store or store, out, resume=options.resume)


def short_ledger(options: Options) -> Ledger:
    """Open a ledger for a few cases among other tests. New defects go to the run's folder, not the store."""
    load_families(options.families)
    out = options.out or new_run_folder(options.root / RUNS)
    families = options.families or _SHORT_FAMILIES
    plan = replace(new_plan(options.seed, families, _SHORT_CASES, None, _SHORT_SHRINK_SECONDS), recheck=False)
    return Ledger(plan, out / "cases", out, also_known=options.store or options.root / DEFAULT_STORE)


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
    """Return the latest plan in `out`'s journal, with a new total length if one is given, and its store."""
    starts = [event for _, event in read_journal(out) if isinstance(event, Started)]
    if not starts:
        raise InputError(f"{out / JOURNAL} is empty: there is nothing to resume")
    plan = starts[-1].plan
    shrink_seconds = plan.shrink_seconds if shrink_seconds is None else shrink_seconds
    if cases is not None or minutes is not None:
        plan = replace(plan, cases=cases, seconds=_seconds(minutes))
    return replace(plan, shrink_seconds=shrink_seconds), Path(starts[-1].store)


def _seconds(minutes: float | None) -> float | None:
    if minutes is not None and not 0 < minutes < 1e7:
        raise InputError(f"a campaign's minutes must be a positive number, not {minutes:g}")
    return None if minutes is None else 60 * minutes
