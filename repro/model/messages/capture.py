"""The messages that run a user's script, and describe its GPU functions."""

from dataclasses import dataclass, field

from repro.model.messages import Request
from repro.model.messages.lowering import Plain


@dataclass(frozen=True)
class Function:
    """One GPU function of a script or a module, as a case. `sizes` are worth trying, where it has any."""

    name: str
    case: Plain
    buffers: dict[str, str] = field(default_factory=dict)  # the dtype of each
    variables: dict[str, str] = field(default_factory=dict)  # the dtype of each size
    sizes: list[dict[str, int | float]] = field(default_factory=list)
    guessed: list[bool] = field(default_factory=list)  # for each of `sizes`: the function may not allow it
    whole: Plain | None = None  # the scheduled function as a workload, should no case admit the steps


@dataclass(frozen=True)
class Captured:
    """A script's functions, or the `error` that it raised.

    With both, the error came from a primitive or a rule, and the one function's case ends in that step.
    """

    functions: list[Function] = field(default_factory=list)
    error: str | None = None
    place: str | None = None  # the file and line that raised it
    rule: str | None = None  # the dlight rule that raised it
    in_metaschedule: bool = False  # one of MetaSchedule's rules did


@dataclass(frozen=True)
class CaptureScript(Request[Captured]):
    """Run a user's script. It patches TVM, so its worker must be used for nothing else.

    Before each primitive or rule it leaves a note of its number and of the seconds so far. With `stop_at`
    such a number, the script ends there as if that call had raised.
    """

    handler = "repro.lower.capture.script:capture"

    path: str
    source: str
    stop_at: int | None = None
