"""The messages that ask for a TIR function's inputs and right answer."""

from dataclasses import dataclass

from repro.model.cause import Cause
from repro.model.messages import Request
from repro.model.messages.lowering import Plain


@dataclass(frozen=True)
class RightAnswer:
    """What a function should compute, as far as that can be said."""

    sets: list[Plain]  # InputSets: the parameters with their values, and what is expected of the outputs
    why_none: str | None = None  # why nothing is expected
    is_undefined: bool = False  # no valid inputs were found, so a run would show nothing
    flaw: Cause | None = None  # the function itself leaves a buffer, or races
    notes: tuple[str, ...] = ()
    unexercised: tuple[str, ...] = ()  # what none of the sets reaches, in words
    scatters: bool = False  # its data decides where it writes


@dataclass(frozen=True)
class RunUnscheduled(Request[RightAnswer]):
    """Choose inputs for a function, and run it on the host. `compiler` is a C++ compiler's command."""

    handler = "repro.lower.reference.service:right_answer"

    workload: Plain
    seed: int
    compiler: list[str]
