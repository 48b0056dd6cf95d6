"""`repro nightly`: the steps of the nightly workflow around its campaign."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import JsonOption, StoreOption
from repro.cli.output import NOT_CHECKED, emit_json, printable
from repro.model.errors import InputError
from repro.store import DEFAULT_STORE

_OUT, _STATE = Path("reports/runs/nightly"), Path("reports/runs/kept")


class NightlyStep(StrEnum):
    restore = "restore"
    report = "report"
    keep = "keep"


def nightly(
    step: Annotated[NightlyStep, typer.Argument(help="restore before the campaign; then report and keep.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The campaign's folder.")] = _OUT,
    state: Annotated[Path, typer.Option(metavar="DIR", help="Where that branch is checked out.")] = _STATE,
    store: StoreOption = DEFAULT_STORE,
    as_json: JsonOption = False,
) -> None:
    """Carry new cases, reports and history from night to night in CI, on the git branch nightly-state."""
    if not store.is_dir():
        raise InputError(f"{store}: no such folder")
    match step:
        case NightlyStep.restore:
            _restore(state, store, as_json)
        case NightlyStep.report:
            _report(state, out, as_json)
        case NightlyStep.keep:
            _keep(state, store, out, as_json)


def _restore(state: Path, store: Path, as_json: bool) -> None:
    from repro.fuzz.history.nightly import BRANCH, restore

    restored = restore(state, store)
    if as_json:
        emit_json(restored)
    elif restored.commit is None:
        print(f"origin has no branch {BRANCH}: this is the first night")
    else:
        print(printable(f"{BRANCH} at {restored.commit[:12]}: {restored.cases} cases merged into {store}"))


def _report(state: Path, run: Path, as_json: bool) -> None:
    from repro.fuzz.history.nightly import REPORTS, report_new_defects, require_restored

    require_restored(state)
    reports = []
    for each in report_new_defects(run, state / REPORTS):
        reports.append(each)
        if not as_json:
            words = f"no report: {each.error}" if each.error else "reported"
            print(printable(f"{each.folder}: {words}"), flush=True)
    if as_json:
        emit_json({"reports": list(map(asdict, reports))})
    elif not reports:
        print("nothing new to report")
    raise typer.Exit(NOT_CHECKED if any(each.error for each in reports) else 0)


def _keep(state: Path, store: Path, run: Path, as_json: bool) -> None:
    from repro.fuzz.history.nightly import keep

    kept = keep(state, store, run)
    if kept.history.refused:
        raise InputError("\n".join([*kept.history.refused, f"everything else is in {kept.bundle}"]))
    if as_json:
        emit_json({"bundle": kept.bundle, "cases": kept.cases, "page": kept.history.page})
    else:
        print(printable(f"{kept.history}\n{kept.bundle}: the history, and {kept.cases} uncommitted cases"))
