"""The result of running a user's function on the host. It needs only the standard library."""

from dataclasses import dataclass
from typing import Any, Literal

from repro.model.cause import Cause


@dataclass(frozen=True)
class HostReference:
    """A function's input sets and reference, or why it has none."""

    sets: list[dict[str, Any]]  # InputSets: the parameters' values, and the expected outputs
    why_none: str | None = None  # why there is no reference
    is_undefined: bool = False  # no valid inputs were found, so a run would show nothing
    violation: Cause | None = None  # the function itself leaves a buffer, races or uses unwritten memory
    violation_rule: str | None = None  # a diagnosis rule, where that is a fault even if no run shows it
    precondition: str | None = None  # in words: one that all of our inputs break, so that a run may go wrong
    writes_nothing: bool = False  # on any of the sets
    barriers_by: Literal["schedule", "unknown"] | None = None  # the blame for a missing one, if not TVM
    notes: tuple[str, ...] = ()
    unexercised: tuple[str, ...] = ()  # what none of the sets reaches, in words
