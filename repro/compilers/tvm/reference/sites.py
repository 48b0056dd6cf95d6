"""The places in a translated function that a run reports on."""

from dataclasses import dataclass
from typing import Literal

from repro.compilers.tvm.ir.nodes import Node

SiteKind = Literal["index", "load", "store", "branch", "requirement", "allocation"]
_LONGEST = 70  # characters of an expression


@dataclass(frozen=True, eq=False)
class Site:
    """`subject` is a buffer's name, a condition or a sentence. Both sets hold positions of parameters."""

    kind: SiteKind
    subject: Node
    sources: frozenset[int] = frozenset()  # whose data its own value is computed from
    steered_by: frozenset[int] = frozenset()  # whose data decides whether it is reached
    axis: int = 0
    writes: bool = False

    @property
    def text(self) -> str:
        """Made when it is asked for, since TVM is slow to print an expression."""
        text = " ".join(str(self.subject).split()) or "an unnamed buffer"
        return text if len(text) <= _LONGEST or isinstance(self.subject, str) else f"{text[:_LONGEST]}…"

    @property
    def suspects(self) -> frozenset[int]:
        """The parameters to change if it goes wrong."""
        return self.sources or self.steered_by
