"""Workloads that are TIR functions, from a script, a model or a log."""

import math

import msgspec

from repro.model.allowlist import check_tvmscript
from repro.model.errors import InputError
from repro.model.kernel import Values
from repro.model.plain import as_builtin
from repro.model.workloads.base import Operator


class TVMScript(Operator, frozen=True, tag="tvmscript"):
    """A function as TVMScript. Its reference is a run of `unscheduled`, or else of `source`."""

    source: str
    sizes: dict[str, int | float] = {}  # noqa: RUF012 (for scalars, and the variables in buffers)
    inputs: dict[str, Values] = {}  # noqa: RUF012 (by buffer; any other input is given valid values)
    unscheduled: str | None = None  # where `source` is scheduled already, by steps that are not known
    by_tvm: bool = False  # it is made of TVM's own operators, so an error in it is the compiler's

    def __post_init__(self) -> None:
        self._check_text(self.source)
        if self.unscheduled is not None:
            self._check_text(self.unscheduled)
        for name, value in self.sizes.items():
            if not (abs(value) < 1 << 63 if isinstance(value, int) else math.isfinite(value)):
                raise InputError(f"the size {name[:60]!r} must be a finite number of at most 64 bits")

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self, order="sorted", enc_hook=as_builtin))

    def _check_text(self, text: str) -> None:
        check_tvmscript(text)


class SavedFunction(TVMScript, frozen=True, tag="saved"):
    """A script's function that the allow-list does not admit, in TVM's own JSON.

    No case file holds one: only the same TVM can read it, and it may carry code.
    """

    # Where the script lowers with passes of its own: the JSON of the module that they gave, and its source.
    built: tuple[str, str] | None = None

    def _check_text(self, text: str) -> None:
        pass
