"""`repro triage`."""

import contextlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.options import (
    ArchOption,
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    RpcKeyOption,
    RpcOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.model.errors import HarnessError, InputError
from repro.model.settings import DEFAULT_TIMEOUT, Settings

if TYPE_CHECKING:
    from repro.compilers.tvm.old_tvm import OldTvm

_WIDEST = 120


def triage(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Logs, record files or work directories; - is standard input."
        ),
    ],
    replay: Annotated[
        bool, typer.Option("--replay", help="Run the suspected trials again alone, and shrink them.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the replayed cases here.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Replay every trial, not only the suspected ones.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Replay at most this many trials.")] = 300,
    shrink_seconds: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Total time for shrinking; 0 turns it off.")
    ] = 120,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
    tasks: Annotated[
        Path | None,
        typer.Option(
            metavar="SCRIPT", help="Your script that registers Ansor's or AutoTVM's tasks, for an old TVM."
        ),
    ] = None,
) -> None:
    """Find the trial that broke a tuning run, from a tuner's logs or a pasted error."""
    from repro.triage.reading import read_logs

    if not replay and (out is not None or everything):
        raise InputError(f"{'--all' if everything else '--out'} needs --replay")
    if tasks is not None and not (replay and tvm_python):
        raise InputError("--tasks needs --replay, and the --tvm-python in which to run the script")
    if tasks is not None and not tasks.is_file():
        raise InputError(f"--tasks {tasks}: no such file")
    # A bad value is refused even if nothing is replayed.
    Settings(
        tvm_python=tvm_python,
        timeout=timeout,
        jobs=1 if jobs is None else jobs,
        arch=arch,
        rpc=rpc,
        rpc_key=rpc_key,
    )
    if out is not None:
        _require_outside(out, paths)
    logs = read_logs(paths, for_replay=replay)
    if replay:
        from repro.triage.replay.replayer import replay_trials
        from repro.triage.replay.trials import ReplayOptions

        options = ReplayOptions(out, everything, limit, shrink_seconds, _show_progress)
        with _old_tvm(tvm_python, timeout, tasks) as old:
            python = None if old else tvm_python
            replay_trials(
                logs,
                lambda: open_harness(executor, python, timeout, jobs, arch=arch, rpc=rpc, rpc_key=rpc_key),
                options,
                old,
            )
        _show_progress("")
    if as_json:
        from repro.triage.as_json import json_pieces

        sys.stdout.buffer.writelines(json_pieces(logs))
    else:
        from repro.triage.screen import screen

        text = screen(logs, min(_WIDEST, max(60, shutil.get_terminal_size((_WIDEST, 0)).columns)))
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


@contextlib.contextmanager
def _old_tvm(python: str | None, timeout: float, tasks: Path | None) -> Iterator["OldTvm | None"]:
    """Yield the OldTvm in `python`, or None if its TVM is 0.25 or later and can replace the installed one."""
    from repro.compilers.tvm.old_tvm import OldTvm

    if python is None:
        yield None
        return
    with OldTvm(python, timeout, tasks) as tvm:
        found = tvm.installation
        if "tvm" in found.missing:
            raise HarnessError("{}: {}; {}".format(python, *found.obstacle("tvm") or ()))
        if found.is_old:
            yield tvm
            return
    if tasks is not None:
        raise InputError(f"--tasks is for a TVM with Ansor and AutoTVM, and {python} has {found.version}")
    yield None


def _require_outside(out: Path, paths: list[str]) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is not a folder")
    for path in paths:
        if path != "-" and Path(path).is_dir() and out.resolve().is_relative_to(Path(path).resolve()):
            raise InputError(
                f"--out {out} is inside {path}, and triage never writes into a folder that it reads"
            )


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
