"""The options that choose among a script's functions, sizes and inputs."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.model.errors import InputError

if TYPE_CHECKING:
    from repro.check.functions import Choices
    from repro.model.arrays import Array
    from repro.model.kernel import Values

_STEPS = 1 << 23  # of a range of fractions, which then use all of a float32's bits

FunctionOption = Annotated[
    list[str] | None,
    typer.Option("--function", metavar="NAME", help="Only this function of a script. Repeatable."),
]
SizeOption = Annotated[
    list[str] | None,
    typer.Option(
        "--size", metavar="NAME=N,…", help="Values for a dynamic extent or a scalar parameter. Repeatable."
    ),
]
InputOption = Annotated[
    list[str] | None,
    typer.Option(
        "--input", metavar="NAME=LOW..HIGH|FILE.npy", help="What an input buffer holds. Repeatable."
    ),
]
AcceptOption = Annotated[
    list[str] | None,
    typer.Option("--accept", metavar="NAME", help="A function that need not pass. Repeatable."),
]


def parse_choices(
    functions: list[str] | None, sizes: list[str] | None, inputs: list[str] | None
) -> "Choices":
    from repro.check.functions import Choices

    rows: dict[str, list[int | float]] = {}
    for name, text in (_named("--size", each) for each in sizes or ()):
        rows.setdefault(name, []).extend(_number(name, word) for word in text.split(","))
    arrays = {name: _input(text) for name, text in (_named("--input", each) for each in inputs or ())}
    return Choices(functions or (), rows, arrays)


def _named(option: str, text: str) -> tuple[str, str]:
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise InputError(f"{option} takes NAME=VALUE, not {text[:60]!r}")
    return name, value


def _number(name: str, word: str) -> int | float:
    try:
        return int(word) if re.fullmatch(r"\s*[-+]?\d+\s*", word) else float(word)
    except ValueError:
        raise InputError(f"--size {name}: {word[:40]!r} is not a number") from None


def _input(text: str) -> "Values | Array":
    import numpy as np

    from repro.model import limits
    from repro.model.kernel import Values

    if found := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", text):
        return Values(int(found[1]), int(found[2]))
    if found := re.fullmatch(r"(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)", text):
        low, high = float(found[1]), float(found[2])
        divisor = max(int(_STEPS / max(abs(low), abs(high), 1)), 1)
        return Values(math.ceil(low * divisor), math.floor(high * divisor), divisor=divisor)
    try:
        limits.require_at_most("its size", Path(text).stat().st_size, limits.TOTAL_BUFFER_BYTES)
        return np.lib.format.open_memmap(text, mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"--input: {text} is neither a range like 0..9 or 0.0..1.0 nor a readable .npy file: {error}"
        ) from None
