"""`repro doctor`."""

import typer

from repro.cli.options import (
    ArchOption,
    JsonOption,
    RpcKeyOption,
    RpcOption,
    TargetOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import NOT_CHECKED, console, emit_json, printable
from repro.model.settings import Settings

_STYLES = {"ok": "green", "note": "yellow", "problem": "bold red"}


def doctor(
    tvm_python: TvmPythonOption = None,
    as_json: JsonOption = False,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Check versions, the GPU and the toolchain, and say how to fix what is wrong."""
    from repro.check.doctor import examine, examine_old_tvm

    Settings(tvm_python=tvm_python)  # a missing program is bad input
    old = examine_old_tvm(tvm_python) if tvm_python else []
    with open_harness(
        tvm_python=None if old else tvm_python, jobs=1, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        checks = examine(harness) + old
    is_healthy = all(check.status != "problem" for check in checks)
    if as_json:
        emit_json({"ok": is_healthy, "checks": checks})
    else:
        terminal = console()
        for check in checks:
            terminal.print(f"{check.status:<8}", style=_STYLES[check.status], end="")
            remedy = f"\n{'':<19}{check.remedy}" if check.remedy else ""
            terminal.print(printable(f"{check.name:<11}{check.detail}{remedy}"), soft_wrap=True)
    raise typer.Exit(0 if is_healthy else NOT_CHECKED)
