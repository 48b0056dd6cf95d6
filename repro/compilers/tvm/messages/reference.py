"""The messages that ask for a TIR function's inputs and right answer."""

from dataclasses import dataclass
from typing import Literal

from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.cause import Cause


@dataclass(frozen=True)
class RightAnswer:
    """What a function should compute, as far as that can be said."""

    sets: list[Plain]  # InputSets: the parameters with their values, and what is expected of the outputs
    why_none: str | None = None  # why nothing is expected
    is_undefined: bool = False  # no valid inputs were found, so a run would show nothing
    flaw: Cause | None = None  # the function itself leaves a buffer, races or uses unwritten memory
    flaw_rule: str | None = None  # of repro.diagnose, where the flaw is a fault even if no run shows it
    precondition: str | None = None  # in words: what all of our inputs break, so that a run may go wrong
    writes_nothing: bool = False  # on any of the sets
    barriers_by: Literal["schedule", "unknown"] | None = None  # whom a missing one is blamed on, if not TVM
    notes: tuple[str, ...] = ()
    unexercised: tuple[str, ...] = ()  # what none of the sets reaches, in words


@dataclass(frozen=True)
class RunUnscheduled(Request[RightAnswer]):
    """Choose inputs for a function, and run it on the host. `compiler` is a C++ compiler's command."""

    handler = "repro.compilers.tvm.reference.service:right_answer"

    workload: Plain
    seed: int
    compiler: list[str]
