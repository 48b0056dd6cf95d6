"""Arguments that several subcommands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from repro.model.settings import (
    DEFAULT_TIMEOUT,
    EXECUTOR_CHOICES,
    TARGET_CHOICES,
    Settings,
    TargetKind,
    usable_cores,
)

if TYPE_CHECKING:
    from repro.check.harness import Harness


if TYPE_CHECKING:

    class ExecutorChoice(StrEnum):
        auto = "auto"

    class TargetChoice(StrEnum):
        cuda = "cuda"

else:
    ExecutorChoice = StrEnum("ExecutorChoice", EXECUTOR_CHOICES)
    TargetChoice = StrEnum("TargetChoice", TARGET_CHOICES)


GENERATED_TIMEOUT = 30.0  # generated cases are tiny

CaseArgument = Annotated[
    Path,
    typer.Argument(
        metavar="CASE",
        help="A model (*.onnx, *.pt2 or TVM's JSON), a script, or a *.repro.json file.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ExecutorOption = Annotated[
    ExecutorChoice, typer.Option(help="Where kernels run. auto takes a GPU if there is one, else the CPU.")
]
TvmPythonOption = Annotated[
    str | None, typer.Option(metavar="PATH", help="Lower with the TVM of another Python interpreter.")
]
TimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="The deadline for each stage of a case.")
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Check N cases at once.  [default: the cores]"),
]
SeedOption = Annotated[
    int | None, typer.Option(metavar="S", help="The same seed draws the same cases.  [default: random]")
]
FamilyOption = Annotated[
    list[str] | None, typer.Option(metavar="F", help="A schedule family, or module:name. Repeatable.")
]
StoreOption = Annotated[Path, typer.Option(metavar="DIR", help="The folder of stored cases.")]
TargetOption = Annotated[
    TargetChoice | None,
    typer.Option(help="The kind of source that TVM generates.  [default: the case's own, or cuda]"),
]
ArchOption = Annotated[
    str | None,
    typer.Option(metavar="sm_NN", help="Build for this GPU, which need not be here, with its limits."),
]
RpcOption = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Run kernels on the GPU of TVM's RPC server there.")
]
RpcKeyOption = Annotated[
    str | None, typer.Option(metavar="KEY", help="The key of the server, at --rpc's tracker or proxy.")
]


def open_harness(
    executor: ExecutorChoice = ExecutorChoice.auto,
    tvm_python: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    jobs: int | None = None,
    sanitize: bool = False,
    *,
    target: TargetChoice | None = None,
    arch: str | None = None,
    rpc: str | None = None,
    rpc_key: str | None = None,
) -> "Harness":
    from repro.check.harness import Harness

    settings = Settings(
        executor=executor.value,
        tvm_python=tvm_python,
        timeout=timeout,
        jobs=usable_cores() if jobs is None else jobs,
        sanitize=sanitize,
        target=None if target is None else cast(TargetKind, target.value),
        arch=arch,
        rpc=rpc,
        rpc_key=rpc_key,
    )
    return Harness(settings)
