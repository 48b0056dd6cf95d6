"""Arguments that several subcommands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.model.settings import DEFAULT_TIMEOUT, EXECUTOR_CHOICES, Settings, usable_cores

if TYPE_CHECKING:
    from repro.check.harness import Harness


if TYPE_CHECKING:

    class ExecutorChoice(StrEnum):
        auto = "auto"

else:
    ExecutorChoice = StrEnum("ExecutorChoice", EXECUTOR_CHOICES)


GENERATED_TIMEOUT = 30.0  # generated cases are tiny

CaseArgument = Annotated[
    Path,
    typer.Argument(
        metavar="CASE", help="A *.repro.json file, or a script that leaves `sch`, `mod` or `func`."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ExecutorOption = Annotated[ExecutorChoice, typer.Option(help="auto is gpu where there is one, else cpu.")]
TvmPythonOption = Annotated[
    str | None, typer.Option(metavar="PATH", help="Lower with the TVM of another Python interpreter.")
]
TimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="The deadline for each stage of a case.")
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Cases in flight at once.  [default: the cores]"),
]
SeedOption = Annotated[int | None, typer.Option(metavar="S", help="[default: random]")]
FamilyOption = Annotated[
    list[str] | None, typer.Option(metavar="F", help="A schedule family, or module:name. Repeatable.")
]
StoreOption = Annotated[Path, typer.Option(metavar="DIR", help="The folder of stored cases.")]


def open_harness(
    executor: ExecutorChoice = ExecutorChoice.auto,
    tvm_python: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    sanitize: bool = False,
) -> "Harness":
    from repro.check.harness import Harness

    settings = Settings(
        executor=executor.value,
        tvm_python=tvm_python,
        timeout=timeout,
        jobs=usable_cores() if jobs is None else jobs,
        sanitize=sanitize,
    )
    return Harness(settings)
