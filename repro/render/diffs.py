"""The IR across the guilty step, cut to what a reader needs."""

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq

from repro.model.cause import IrDump

_MOST_LINES = 45
_WIDTH, _CONTEXT = 200, 50  # characters
_NOISE = re.compile(r"\s*(#|@T\.prim_func|T\.func_attr\(|T\.(reads|writes)\([^)])")
Row = tuple[str, str]  # "-", "+" or " ", and a line


def cut_diff(shown: IrDump) -> str:
    """In diff's form. A step that raises, or changes nothing, gives its input with no line marked.

    A line whose indentation alone changes counts as the same. Of a long program there remain the lines that
    change or name a harmed buffer; failing that, those which do both; each under its loops and conditions.
    """
    rows = _rows(_lines(shown.before or shown.after or ""), _lines(shown.after or shown.before))
    names = shown.probe.names if shown.probe else ()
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


def _narrowed(row: Row, visible: Iterable[Row]) -> str:
    """A long line keeps its start, and the place where it parts from its likeliest twin on the other side."""
    line, text = "".join(row), row[1].lstrip()
    twins = (other.lstrip() for sign, other in visible if {sign, row[0]} == {"-", "+"})
    shared = (sum(takewhile(bool, map(eq, text, twin))) for twin in twins)
    parting = len(line) - len(text) + max(shared, default=0)
    if len(line) > _WIDTH and _WIDTH - _CONTEXT < parting < len(line):
        line = f"{line[:_CONTEXT]} … {line[parting - _CONTEXT :]}"
    return line if len(line) <= _WIDTH else f"{line[:_WIDTH]} …"


def _lines(script: str) -> list[str]:
    return [line for line in script.splitlines() if line.strip() and not _NOISE.match(line)]


def _rows(before: Sequence[str], after: Sequence[str]) -> list[Row]:
    matcher = difflib.SequenceMatcher(None, list(map(str.strip, before)), list(map(str.strip, after)), False)
    rows: list[Row] = []
    for tag, first, end, new_first, new_end in matcher.get_opcodes():
        rows += [("-", line) for line in before[first:end] if tag != "equal"]
        rows += [(" " if tag == "equal" else "+", line) for line in after[new_first:new_end]]
    return rows


def _with_headers(rows: Sequence[Row], wanted: set[int]) -> set[int]:
    kept = set(wanted)
    for side in "-+":
        around: list[tuple[int, int]] = []  # the indentation and position of each statement that is open
        for at, (sign, line) in enumerate(rows):
            if sign in (side, " "):
                depth = len(line) - len(line.lstrip())
                around = [*(each for each in around if each[0] < depth), (depth, at)]
                kept.update(position for _, position in around if at in wanted)
    return kept
