"""Where a barrier is missing between two accesses, read from the TVMScript around a pass."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repro.report.regression.checks import BARRIER


class Gap(NamedTuple):
    first: str  # the two accesses, in the order of the text
    second: str
    skippable: int  # the barriers between them, none of which did its job


def gap_between(script: str, sites: Sequence[str]) -> Gap | None:
    """Return the gap in which a barrier must stand, or None if the text does not settle that.

    It does not where a loop of the kernel holds both accesses, since the race may be between two turns.
    """
    if len(sites) != 2 or not all(site in script for site in sites):
        return None
    first, second = sorted(sites, key=script.index)
    shared = _around(script, first, second)[0]
    threads = [at for at, line in enumerate(shared) if "launch_thread" in line]
    if first == second or any(line.startswith("for ") for line in shared[min(threads, default=0) :]):
        return None
    return Gap(first, second, script[script.index(first) : script.rindex(second)].count(BARRIER))


def with_barrier(script: str, gap: Gap) -> str | None:
    """Return the function with a barrier in the gap, in the innermost scope that holds both accesses."""
    if gap.first not in script or gap.second not in script:
        return None
    lines, later = script.split("\n"), _around(script, gap.first, gap.second)[1]
    lines.insert(later.lineno - 1, f'{" " * later.col_offset}{BARRIER}("shared")')
    return "\n".join(lines)


def _around(script: str, first: str, second: str) -> tuple[list[str], ast.stmt]:
    """Return the headers of the statements around both accesses, and the next one in around the second.

    A `launch_thread` without `with` counts as being around the statements after it.
    """
    earlier, later = (script.count("\n", 0, at) + 1 for at in (script.index(first), script.rindex(second)))
    lines, headers = script.split("\n"), []
    for statement in _statements(ast.parse(script)):
        header, end = lines[statement.lineno - 1].strip(), statement.end_lineno or 0
        if statement.lineno > earlier and end >= later:
            break
        if statement.lineno < earlier and (end >= later or "= T.launch_thread" in header):
            headers.append(header)
    return headers, statement


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
            yield from _statements(child)
