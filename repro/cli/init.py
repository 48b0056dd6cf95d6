"""`repro init`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import JsonOption
from repro.cli.output import emit_json, printable


def init(
    project: Annotated[Path, typer.Argument(metavar="[DIR]", help="Your project's folder.")] = Path(),
    as_json: JsonOption = False,
) -> None:
    """Copy the shipped cases and examples into suites/ and examples/. No file is replaced."""
    from repro.store.shipped import copy_shipped

    added, kept = copy_shipped(project)
    if as_json:
        emit_json({"added": added, "kept": kept})
    else:
        folders = f"{project / 'suites'} and {project / 'examples'}"
        print(
            printable(f"{folders}: {len(added)} files added, {len(kept)} already there and left as they are")
        )
