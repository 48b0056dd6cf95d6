"""A case together with what checking it gave."""

from collections import Counter
from dataclasses import dataclass, field

from repro.model.case import Case
from repro.model.input_sets import InputSet
from repro.model.kernel import Kernel
from repro.model.verdict import Verdict


@dataclass(frozen=True)
class Checked:
    """What `Harness.check` and `Harness.confirm` return. `kernel` is None where lowering gave none."""

    case: Case  # with the primitives in place of a step that let TVM choose them
    verdict: Verdict
    kernel: Kernel | None = None
    repeated: bool = False  # this kernel ran before, and its result was reused
    seconds: Counter[str] = field(default_factory=Counter)  # by stage, waiting included
    retried: str | None = None  # what went wrong with the first try, where this is a later one
    is_confirmed: bool = False  # it ran in new processes, with time enough for a slow stage
    input_sets: tuple[InputSet, ...] = ()  # all that there are. `kernel` holds the failing one, or the first
