"""`repro run`."""

import dataclasses
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.choices import AcceptOption, FunctionOption, InputOption, SizeOption, parse_choices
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
    from repro.check.check_module import Surveyed
    from repro.model.checked import Checked, Row
    from repro.model.record import Record
    from repro.model.verdict import Verdict

_SHARED_WITH_FIX = (
    "--executor",
    "--tvm-python",
    "--size",
    "--input",
    "--target",
    "--arch",
    "--rpc",
    "--rpc-key",
)


def run(
    case: CaseArgument,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    cell: Annotated[
        str | None,
        typer.Option(
            metavar="START:PARENT",
            help="Judge by one way of starting the kernel's process, such as fork:cuda.",
        ),
    ] = None,
    runs: Annotated[
        int,
        typer.Option(min=1, max=1000, metavar="N", help="Run the kernel N times in each kind of process."),
    ] = 1,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="On a GPU, pass only if compute-sanitizer ran too.")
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
    accept: AcceptOption = None,
    baseline: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The --json of an earlier run. Its faults are accepted, and no others."
        ),
    ] = None,
    jobs: JobsOption = None,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Check a model, every GPU function of a script, or a case, and explain the verdict."""
    from repro.check.accepting import Accepted, require_known_names
    from repro.check.check_module import Survey, Surveyed, rows_of
    from repro.check.cross_check import noting_latent_fault
    from repro.check.loading import load_whole
    from repro.check.replay import cross_check_stored
    from repro.check.whole_model import NAME, comparing
    from repro.cli.progress import run_with_progress
    from repro.cli.verdicts import print_rows
    from repro.compare.bisect.git import bisect_mark
    from repro.model.cell import Cell
    from repro.store.expectations import known_name
    from repro.store.folder import Contents, Store

    selected, choices = None if cell is None else Cell.parse(cell), parse_choices(function, size, given)
    if store is not None and not store.is_dir():
        raise InputError(f"{store}: no such folder")
    accepted = Accepted.read(accept or (), baseline)
    stored, damaged = Contents({}, {}) if store is None else Store(store).read()
    standing, why = "skip", "the fault lies in no function"
    survey: Survey | None = None
    found: list[Surveyed] = []
    failures: dict[str, Verdict] = {}
    with open_harness(
        executor, tvm_python, timeout, jobs, sanitize, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        try:
            loaded = load_whole(case, harness, selected, choices)
            subjects, failures = loaded.subjects, dict(loaded.failures)
            names = [name for each in subjects for name in (each.function, each.name)]
            require_known_names(accepted.names if not function else (), [*names, *failures, NAME])
            with comparing(harness, loaded) as whole_verdicts:
                if len(subjects) == 1:
                    found = [Surveyed(subjects[0], harness.confirm(subjects[0].record.case, runs=runs))]
                elif subjects:
                    survey = Survey(harness, subjects, runs)
                    found = run_with_progress(survey, subjects)
                failures |= whole_verdicts(found)
            rows = accepted.marked(rows_of(found, failures))
            if worst := next((each for each in found if each.subject.name == rows[0].name), None):
                record, checked = worst.subject.record, worst.checked
                noted = noting_latent_fault(checked.verdict, lambda: cross_check_stored(harness, record))
                rows[0] = dataclasses.replace(rows[0], verdict=noted)
                standing, why = bisect_mark(harness, record, checked) if bisect else (standing, why)
            twins = {each.subject.name: known_name(harness, each.checked, stored) for each in found}
        except BaseException:
            if rows := rows_of(survey.results() if survey else found, failures):
                _show_unfinished(rows, as_json)
            raise
    if save_inputs is not None:
        _save_inputs(found, save_inputs)
    verdict, known = rows[0].verdict, twins.get(rows[0].name)
    command = _fix_command(case, worst.checked) if worst and not rows[0].is_accepted else None
    if as_json:
        emit_json(
            _as_json(rows, twins) | {"known": known, "bisect": standing if bisect else None, "fix": command}
        )
    else:
        next_steps = [("fix", f"`{command}` looks for a build that passes")] if command else []
        if store is not None and verdict.outcome == "fault":
            next_steps.append(("known", known or _why_not_known(verdict, store, stored, len(damaged))))
        if bisect:
            next_steps.append(("bisect", f"{standing}: {why}"))
        print_rows(rows, next_steps)
        if unneeded := accepted.unneeded(rows):
            print(printable(f"These pass now, and need no longer be accepted: {', '.join(unneeded)}"))
    outcome = "pass" if rows[0].is_accepted else verdict.outcome
    raise typer.Exit(BISECT_STATUS[standing] if bisect else EXIT_STATUS[outcome])


def _why_not_known(verdict: "Verdict", store: Path, stored: "dict[Path, Record]", unreadable: int) -> str:
    from repro.store.dedup import how_it_differs

    if verdict.no_cause is not None and verdict.blame == "compiler":
        return "cannot tell with no cause"
    if unreadable:
        return f"cannot tell, since {unreadable} of the cases in {store} could not be read"
    return "\n".join([f"no: it is none of the defects in {store}", *how_it_differs(verdict, stored)])


def _fix_command(path: Path, worst: "Checked") -> str | None:
    """Return the `repro fix` command for this fault, with those of our options that decide what passes."""
    if worst.verdict.outcome != "fault":
        return None
    from repro.fix.curing import why_no_workaround

    words, given = ["repro", "fix", str(path), "-o", "fixed.py"], sys.argv[1:]
    for at, word in enumerate(given):
        if word.partition("=")[0] in _SHARED_WITH_FIX:
            words += given[at : at + (1 if "=" in word else 2)]
    return None if why_no_workaround(worst) else shlex.join(words)


def _show_unfinished(rows: "list[Row]", as_json: bool) -> None:
    """Print the verdicts so far of a command that is about to fail. In JSON they join its error."""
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
    named = ("name", "function", "sizes", "shapes", "scheduled_by", "layers")
    said = ("outcome", "fault", "blame", "stage", "signature", "cause", "reason", "reference", "evidence")
    of_verdict = {name: getattr(row.verdict, name) for name in (*said, "inputs", "unexercised")}
    return (
        {name: getattr(row, name) for name in named}
        | of_verdict
        | {"known": known, "accepted": row.is_accepted}
    )
