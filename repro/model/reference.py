"""What running a user's function on the host gave. It needs only the standard library."""

from dataclasses import dataclass
from typing import Any, Literal

from repro.model.cause import Cause


@dataclass(frozen=True)
class HostReference:
    """What a function should compute, as far as that can be said."""

    sets: list[
        dict[str, Any]
    ]  # InputSets: the parameters with their values, and what is expected of the outputs
    why_none: str | None = None  # why nothing is expected
    is_undefined: bool = False  # no valid inputs were found, so a run would show nothing
    flaw: Cause | None = None  # the function itself leaves a buffer, races or uses unwritten memory
    flaw_rule: str | None = None  # a diagnosis rule, where the flaw is a fault even if no run shows it
    precondition: str | None = None  # in words: what all of our inputs break, so that a run may go wrong
    writes_nothing: bool = False  # on any of the sets
    barriers_by: Literal["schedule", "unknown"] | None = None  # whom a missing one is blamed on, if not TVM
    notes: tuple[str, ...] = ()
    unexercised: tuple[str, ...] = ()  # what none of the sets reaches, in words
