"""What the soundness rules say of a schedule. It needs only the standard library."""

from collections.abc import Iterable
from dataclasses import dataclass

UNDEFINED_SHAPE = "undefined-shape"  # the rule of a lowering that stops at a negative extent
UNDEFINED = "the function is not defined for these arguments"
WRITES_NOTHING = "the function writes nothing on any input that was tried, so a run shows little"


@dataclass(frozen=True)
class BrokenRule:
    """A soundness rule that a schedule breaks, whatever TVM makes of it; or, if `undecided`, may break."""

    rule: str
    but: str | None = None  # what this schedule does; None where the rules could not follow it
    undecided: bool = False

    def __str__(self) -> str:
        return "undecided: " * self.undecided + self.rule + (f", but {self.but}" if self.but else "")


def kinds_of(broken: Iterable[BrokenRule]) -> frozenset[tuple[str | None, bool]]:
    """Return the rules without this schedule's details, so that two schedules can be compared."""
    return frozenset((each.rule if each.but else None, each.undecided) for each in broken)
