"""The entry point: subcommands, and how every failure becomes a message and an exit status."""

import math
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

import repro
from repro.cli.bisect import bisect
from repro.cli.compare import compare
from repro.cli.corpus import corpus
from repro.cli.doctor import doctor
from repro.cli.fix import fix
from repro.cli.fuzz import fuzz
from repro.cli.history import history
from repro.cli.init import init
from repro.cli.nightly import nightly
from repro.cli.output import BAD_INPUT, BISECT_STATUS, NOT_CHECKED, emit_json, printable
from repro.cli.report import report
from repro.cli.run import run
from repro.cli.shrink import shrink
from repro.cli.store import list_cases, mark, merge, rates
from repro.cli.triage import triage
from repro.model.errors import HarnessError, InputError, describe_os_error

_INTERRUPTED = 128 + signal.SIGINT
_REPEAT_SECONDS = 1

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True
)
_CHECKING = (run, fix, fuzz, compare, shrink, report, bisect, triage)
_KEEPING = (list_cases, mark, merge, rates, corpus, history, nightly)
for command in (*_CHECKING, *_KEEPING, init, doctor):
    app.command(command.__name__.removesuffix("_cases"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"kernel-repro {repro.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the GPU kernels that TVM breaks, name the cause, and get a build that works."""


def _interrupter() -> Callable[..., None]:
    """A signal handler that raises KeyboardInterrupt, but not for a signal that is repeated at once.

    `timeout` signals a command and then its group, and the second must not cut the last output short.
    """
    last = -math.inf

    def interrupt(*details: object) -> None:
        nonlocal last
        if time.monotonic() - last > _REPEAT_SECONDS:
            last = time.monotonic()
            raise KeyboardInterrupt

    return interrupt


def main() -> NoReturn:
    # A CI runner's SIGTERM gets the same orderly end as Ctrl-C.
    interrupt = _interrupter()
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        status = app(prog_name="repro", standalone_mode=False)
        sys.stdout.flush()
        if status == _INTERRUPTED:  # typer turns Ctrl-C into this, without a word
            raise KeyboardInterrupt
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except HarnessError as error:
        _fail(str(error), NOT_CHECKED)
    except (KeyboardInterrupt, typer.Abort):
        _fail("interrupted", _INTERRUPTED)
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except OSError as error:
        _fail(describe_os_error(error), NOT_CHECKED)
    except Exception as error:
        if hasattr(error, "format_message"):  # a usage error: its class differs between typer's releases
            _fail(error.format_message(), BAD_INPUT)
        traceback.print_exc()
        _fail(f"kernel-repro itself failed: {error!r}", NOT_CHECKED)
    sys.exit(status or 0)


def _fail(message: str, status: int) -> NoReturn:
    try:
        if "--json" in sys.argv[1:]:
            emit_json({"error": message})
        sys.stdout.flush()
    except OSError:  # stdout is on the full disk, and Python would fail on it again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    prefix = "" if message.startswith("Usage:") else "repro: "
    print(f"{prefix}{printable(message)}", file=sys.stderr)
    sys.exit(BISECT_STATUS["skip"] if "--bisect" in sys.argv[1:] and status != _INTERRUPTED else status)
