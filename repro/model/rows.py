"""One line of the table that checking a script or a module gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from repro.model.kernel import Kernel
from repro.model.verdict import Verdict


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
