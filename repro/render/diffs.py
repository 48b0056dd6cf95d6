"""A diff of the IR before and after the culprit, cut to what a reader needs."""

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq

from repro.model.cause import IrDump

_MOST_LINES = 45
_WIDTH, _CONTEXT = 200, 50  # characters
_NOISE = re.compile(r"\s*(#|@T\.prim_func|T\.func_attr\(|T\.(reads|writes)\([^)])")
DiffLine = tuple[str, str]  # "-", "+" or " ", and a line


def cut_diff(dump: IrDump) -> str:
    """Return the dump as a short diff. For a step that raises or changes nothing, it is the unmarked input.

    Indentation is ignored. A long program is cut to the lines that change or name a damaged buffer, and if
    those are too many, to the lines that do both. Each keeps its enclosing loops and conditions.
    """
    rows = _rows(_lines(dump.before or dump.after or ""), _lines(dump.after or dump.before))
    names = dump.probe.names if dump.probe else ()
    changed = {at for at, (sign, _) in enumerate(rows) if sign != " "}
    named = {at for at, (_, line) in enumerate(rows) if not set(names).isdisjoint(re.findall(r"\w+", line))}
    kept: list[int] = []
    for wanted in filter(None, (set(range(len(rows))), changed | named, changed & named or changed or named)):
        kept = sorted(_with_headers(rows, wanted))
        if len(kept) <= _MOST_LINES:
            break
    visible = {at: rows[at] for at in kept[:_MOST_LINES]}
    lines, last = [], -1
    for at, row in visible.items():
        lines += [" …"] * (at > last + 1) + [_narrowed(row, visible.values())]
        last = at
    return "\n".join(lines + [" …"] * (last + 1 < len(rows)))


def _narrowed(row: DiffLine, visible: Iterable[DiffLine]) -> str:
    """Cut a long line to its start and the place where it first differs from the closest opposite line."""
    line, text = "".join(row), row[1].lstrip()
    opposite = (other.lstrip() for sign, other in visible if {sign, row[0]} == {"-", "+"})
    shared = (sum(takewhile(bool, map(eq, text, other))) for other in opposite)
    first_change = len(line) - len(text) + max(shared, default=0)
    if len(line) > _WIDTH and _WIDTH - _CONTEXT < first_change < len(line):
        line = f"{line[:_CONTEXT]} … {line[first_change - _CONTEXT :]}"
    return line if len(line) <= _WIDTH else f"{line[:_WIDTH]} …"


def _lines(script: str) -> list[str]:
    return [line for line in script.splitlines() if line.strip() and not _NOISE.match(line)]


def _rows(before: Sequence[str], after: Sequence[str]) -> list[DiffLine]:
    matcher = difflib.SequenceMatcher(None, list(map(str.strip, before)), list(map(str.strip, after)), False)
    rows: list[DiffLine] = []
    for tag, first, end, new_first, new_end in matcher.get_opcodes():
        rows += [("-", line) for line in before[first:end] if tag != "equal"]
        rows += [(" " if tag == "equal" else "+", line) for line in after[new_first:new_end]]
    return rows


def _with_headers(rows: Sequence[DiffLine], wanted: set[int]) -> set[int]:
    """Return the wanted positions, and those of the statements that enclose them."""
    kept = set(wanted)
    for side in "-+":
        around: list[tuple[int, int]] = []  # the indentation and position of each statement that is open
        for at, (sign, line) in enumerate(rows):
            if sign in (side, " "):
                depth = len(line) - len(line.lstrip())
                around = [*(each for each in around if each[0] < depth), (depth, at)]
                kept.update(position for _, position in around if at in wanted)
    return kept
