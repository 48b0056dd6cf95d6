"""`repro run`."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.choices import FunctionOption, InputOption, SizeOption, parse_choices
from repro.cli.options import (
    ArchOption,
    CaseArgument,
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    RpcKeyOption,
    RpcOption,
    TargetOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import BISECT_STATUS, EXIT_STATUS, emit_json, keep_for_error, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from repro.check.subjects import Subject
    from repro.check.survey import Survey, Surveyed
    from repro.model.rows import Row
    from repro.model.verdict import Verdict

_SLOW_SECONDS = 10  # from then on, the progress line names the function


def run(
    case: CaseArgument,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    cell: Annotated[
        str | None, typer.Option(metavar="START:PARENT", help="The cell that decides, such as fork:cuda.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Runs in each cell.")] = 1,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="On a GPU, a pass needs compute-sanitizer's answer.")
    ] = False,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Say which stored case is the same defect, if any.")
    ] = None,
    bisect: Annotated[
        bool,
        typer.Option("--bisect", help="For `git bisect run`: exit 0 on a pass, 1 on this defect, else 125."),
    ] = False,
    as_json: JsonOption = False,
    function: FunctionOption = None,
    size: SizeOption = None,
    given: InputOption = None,
    save_inputs: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write each set of inputs, and the expected outputs, as .npy files."
        ),
    ] = None,
    jobs: JobsOption = None,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Run a case, or every GPU function of a script, and explain the verdict."""
    from repro.check.loading import ScriptFault, load_all
    from repro.check.opinions import noting_latent_fault
    from repro.check.survey import Survey, Surveyed, rows_of
    from repro.cli.verdicts import print_rows
    from repro.model.cell import Cell
    from repro.regress.bisecting import standing_of
    from repro.regress.causes import stored_twin
    from repro.regress.replay import opinion_on_stored
    from repro.store.folder import Contents, Store

    selected, choices = None if cell is None else Cell.parse(cell), parse_choices(function, size, given)
    if store is not None and not store.is_dir():
        raise InputError(f"{store}: no such folder")
    stored, damaged = Contents({}, {}) if store is None else Store(store).read()
    standing, why = "skip", "the script fails before it has a schedule"
    survey: Survey | None = None
    found: list[Surveyed] = []
    failures: dict[str, Verdict] = {}
    with open_harness(
        executor, tvm_python, timeout, jobs, sanitize, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        try:
            try:
                subjects = load_all(case, harness, selected, choices)
            except ScriptFault as fault:
                subjects, failures = list(fault.subjects), fault.rows
            if len(subjects) == 1:
                found = [Surveyed(subjects[0], harness.confirm(subjects[0].record.case, runs=runs))]
            elif subjects:
                survey = Survey(harness, subjects, runs)
                found = _run_with_progress(survey, subjects)
            rows = rows_of(found, failures)
            if not failures:
                record, checked = found[0].subject.record, found[0].checked
                noted = noting_latent_fault(checked.verdict, lambda: opinion_on_stored(harness, record))
                rows[0] = dataclasses.replace(rows[0], verdict=noted)
                standing, why = standing_of(harness, record, checked) if bisect else (standing, why)
            twins = {each.subject.name: stored_twin(harness, each.checked, stored) for each in found}
        except BaseException:
            if rows := rows_of(survey.results() if survey else found, failures):
                _show_unfinished(rows, as_json)
            raise
    if save_inputs is not None:
        _save_inputs(found, save_inputs)
    verdict, known = rows[0].verdict, twins.get(rows[0].name)
    if as_json:
        emit_json(_as_json(rows, twins) | {"known": known, "bisect": standing if bisect else None})
    else:
        print_rows(rows)
        if store is not None and verdict.outcome == "fault":
            is_untraced = verdict.no_cause is not None and verdict.blame == "compiler"
            unknown = (
                "cannot tell with no cause" if is_untraced else f"no: it is none of the defects in {store}"
            )
            if damaged and not is_untraced:
                unknown = f"cannot tell, since {len(damaged)} of the cases in {store} could not be read"
            print(printable(f"  {'known':<8}{known or unknown}"))
        if bisect:
            print(printable(f"  {'bisect':<8}{standing}: {why}"))
    raise typer.Exit(BISECT_STATUS[standing] if bisect else EXIT_STATUS[verdict.outcome])


def _run_with_progress(survey: "Survey", subjects: "list[Subject]") -> "list[Surveyed]":
    from repro.cli.progress import showing_status

    functions = len({subject.function for subject in subjects})
    opening = f"checking {functions} function{'s' * (functions > 1)} in {len(subjects)} cases"
    with showing_status(opening, len(subjects)) as tell:

        def show() -> None:
            name, seconds = survey.slowest() or ("", 0)
            slow = f"; {name} has taken {seconds:.0f} s" if seconds >= _SLOW_SECONDS else ""
            tell(printable(f"{survey.settled} of {len(subjects)} checked{slow}"), survey.settled)

        return survey.run(show)


def _show_unfinished(rows: "list[Row]", as_json: bool) -> None:
    """Give the verdicts of a command that is about to fail. In JSON they join its error."""
    from repro.cli.verdicts import print_rows

    if as_json:
        keep_for_error(_as_json(rows, {}))
    else:
        print_rows(rows)


def _save_inputs(found: "list[Surveyed]", folder: Path) -> None:
    from repro.check.saving import save_inputs

    try:
        for each in found:
            save_inputs(
                each.checked,
                folder / re.sub(r"[^\w=.,-]+", "_", each.subject.name.replace(" ", ""))[:200].strip("_."),
            )
    except OSError as error:
        raise InputError(f"--save-inputs: {error}") from None


def _as_json(rows: "list[Row]", twins: dict[str, str | None]) -> dict[str, object]:
    import msgspec

    return msgspec.structs.asdict(rows[0].verdict) | {
        "functions": [_row(row, twins.get(row.name)) for row in rows]
    }


def _row(row: "Row", known: str | None) -> dict[str, object]:
    named = ("name", "function", "sizes", "shapes", "scheduled_by")
    said = ("outcome", "fault", "blame", "stage", "signature", "cause", "reason", "reference", "evidence")
    of_verdict = {name: getattr(row.verdict, name) for name in (*said, "inputs", "unexercised")}
    return {name: getattr(row, name) for name in named} | of_verdict | {"known": known}
