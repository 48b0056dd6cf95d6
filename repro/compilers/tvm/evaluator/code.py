"""Pieces of translated code, and how they are put together."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from repro.compilers.tvm.evaluator.footprint import Storage, names_in

_STATEMENT_CHARACTERS = 2000  # long chains of selects are mostly skipped, and must not count for much


@dataclass
class Code:
    """Lines of Python, with their cost and their accesses to shared memory."""

    lines: list[str] = field(default_factory=list)
    statements: int = 0  # that each execution runs, without those of inner loops, which are charged apart
    reads: set[Storage] = field(default_factory=set)  # these two only of shared memory
    writes: set[Storage] = field(default_factory=set)
    meets: bool = False  # it yields to the other threads
    in_loops: int = 0  # the statements that its loops are sure to run, so none under a guard
    helps: bool = False  # other threads may depend on what it does
    defines: frozenset[str] = frozenset()  # for the statements after it

    @property
    def is_private(self) -> bool:
        """Whether a thread that a slice does not want may skip it."""
        return not (self.meets or self.helps)

    def under(self, header: str) -> "Code":
        lines = [header, *(f" {line}" for line in self.lines or ["pass"])]
        return replace(self, lines=lines, in_loops=0, defines=frozenset())

    def if_wanted(self) -> "Code":
        """Return it for a slice: if it is private, only a wanted thread runs it and is charged for it."""
        if not self.is_private:
            return self
        charged = Code.joined([Code([f"spend({self.statements})"]), self])
        return replace(charged.under("if thread.is_wanted:"), statements=min(self.statements, 1))

    @classmethod
    def joined(cls, parts: Iterable["Code"]) -> "Code":
        whole = cls()
        for part in parts:
            whole.lines += part.lines
            whole.statements += part.statements
            whole.in_loops += part.in_loops
            whole.reads |= part.reads
            whole.writes |= part.writes
            whole.meets |= part.meets
            whole.helps |= part.helps
        return whole


def for_wanted_threads(numbered: list[tuple[str, Code]]) -> list[tuple[str, Code]]:
    """Return a sequence in which each run of private parts is one, that only a wanted thread runs.

    A run has the number of its first part. A definition is private unless all threads use it.
    """
    needed, marked = set[str](), []
    for number, part in reversed(numbered):
        is_private = part.is_private and needed.isdisjoint(part.defines)
        needed |= set() if is_private else names_in(*part.lines)
        marked.append((is_private, number, part))
    result = []
    for is_private, group in itertools.groupby(reversed(marked), lambda each: each[0]):
        run = [(number, part) for _, number, part in group]
        result += [(run[0][0], Code.joined(part for _, part in run).if_wanted())] if is_private else run
    return result


def extra_cost(*lines: str) -> int:
    """Return what long lines cost, in statements. TVM can make an index of many thousand terms."""
    return sum(map(len, lines)) // _STATEMENT_CHARACTERS
