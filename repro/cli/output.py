"""Exit statuses, and the two ways to print: one JSON object, or text for a terminal."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from repro.render.text import printable

if TYPE_CHECKING:
    from rich.console import Console

__all__ = [
    "BAD_INPUT",
    "BISECT_STATUS",
    "EXIT_STATUS",
    "FAULT",
    "NOT_CHECKED",
    "console",
    "emit_json",
    "keep_for_error",
    "printable",
    "reserve_stdout",
]

FAULT, BAD_INPUT, NOT_CHECKED = 1, 2, 3
EXIT_STATUS = {"pass": 0, "fault": FAULT, "rejected": BAD_INPUT, "not_checked": NOT_CHECKED}
BISECT_STATUS = {"good": 0, "bad": FAULT, "skip": 125}  # git takes any other status below 128 for bad
_reserved: TextIO | None = None
_finished: dict[str, Any] = {}


def reserve_stdout() -> None:
    """Keep stdout for `emit_json`. What a user's code prints, by any means, goes to stderr from now on."""
    global _reserved
    sys.stdout.flush()
    _reserved = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)


def keep_for_error(results: dict[str, Any]) -> None:
    """Have the next JSON object, which will be the command's error, also hold what was finished before it."""
    _finished.update(results)


def emit_json(value: Any) -> None:
    """Print the command's one JSON object. `value` may hold the model's structs and paths."""
    import json

    import msgspec

    if _finished:
        value = _finished | value
        _finished.clear()
    print(json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=2), file=_reserved, flush=True)


def console(stderr: bool = False) -> "Console":
    """Return a Rich console that takes no text for markup, and does not wrap a file or a pipe at 80."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def damaged_keys(damaged: Mapping[Path, str]) -> dict[str, object]:
    """Return the JSON keys that list unreadable files, with an `error` if there are any."""
    return {"damaged": list(damaged)} | ({"error": "\n".join(damaged.values())} if damaged else {})


def damaged_status(damaged: Mapping[Path, str]) -> int:
    return BAD_INPUT if damaged else 0
