"""`repro corpus`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.options import (
    GENERATED_TIMEOUT,
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    StoreOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import damaged_keys, damaged_status, emit_json, printable
from repro.model.errors import HarnessError
from repro.store import DEFAULT_STORE, HEALTHY

if TYPE_CHECKING:
    from repro.fuzz.corpus.growing import Grown


def corpus(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of healthy cases.")] = HEALTHY,
    store: StoreOption = DEFAULT_STORE,
    cases: Annotated[int, typer.Option(min=0, metavar="N", help="Choose among N generated cases.")] = 1500,
    most: Annotated[int, typer.Option(min=0, metavar="N", help="Stop when the folder holds N.")] = 160,
    seed: Annotated[int, typer.Option(metavar="S", help="The seed of the generated cases.")] = 0,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = GENERATED_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add to the cases that must pass, choosing those that exercise the most of TVM."""
    from msgspec.structs import asdict

    from repro.cli.progress import showing_status
    from repro.fuzz.corpus.growing import Grower
    from repro.store.folder import Store

    defects, damaged = Store(store).read()
    with (
        showing_status(f"adding to {out}") as tell,
        open_harness(executor, tvm_python, timeout, jobs) as harness,
    ):
        grower = Grower(harness, out, tell)
        harness.start_ahead()
        harness.require_executor()
        grown = grower.grow(defects, seed, cases, most)
    if not grown.cases:
        raise HarnessError("no case passed, so there is no corpus: run `repro doctor`")
    damaged |= grower.damaged
    if as_json:
        emit_json(asdict(grown) | damaged_keys(damaged))
    else:
        _print(grown, out)
    raise typer.Exit(damaged_status(damaged))


def _print(grown: "Grown", out: Path) -> None:
    for kind, row in grown.coverage.items():
        missing = f"; no healthy case has {', '.join(row.missing)}" if row.missing else ""
        print(printable(f"{kind:<13}{row.covered} of {row.reached}{missing}"))
    if grown.without_nearest:
        print(printable(f"no nearest passing case: {', '.join(grown.without_nearest)}"))
    print(printable(f"{grown.cases} cases in {out}, of which {len(grown.added)} are new"))
