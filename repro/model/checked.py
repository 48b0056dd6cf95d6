"""A case with the result of its check, and the same as a row of a table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from repro.model.case import Case
from repro.model.kernel import InputSet, Kernel
from repro.model.verdict import Verdict

BadSizes = Literal["undefined", "writes_nothing"]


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
    bad_sizes: BadSizes | None = None  # why it is `not_checked`, where other sizes might be checked


@dataclass(frozen=True)
class Row:
    """One function at one size, or else a pass or an operator that TVM fails on."""

    name: str
    verdict: Verdict
    kernel: Kernel | None = None
    function: str = ""
    sizes: Mapping[str, int | float] = field(default_factory=dict)
    shapes: Mapping[str, str] = field(default_factory=dict)  # by buffer, as in float16[n,64]
    scheduled_by: str | None = None  # script, dlight or TVM
    layers: tuple[str, ...] = ()  # of the model, one for each call that has a name
    is_accepted: bool = False  # it does not pass, and need not
