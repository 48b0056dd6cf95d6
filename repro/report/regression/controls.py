"""Controls: cases close to the failing one, on which a test must pass to show that it can."""

import contextlib
import functools
import itertools
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from repro.check.harness import Harness
from repro.compilers.tvm.edits import order
from repro.compilers.tvm.edits.candidate import Candidate, lets_tvm_choose
from repro.compilers.tvm.workarounds import Workarounds
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError
from repro.model.verdict import is_run_time
from repro.model.workloads import Graph, Operation, Shipped, Tensor
from repro.reduce.nearest import differences
from repro.reduce.reduction import nearest_passing

Control = tuple[str, Case]  # the words complete "It passes ..."
_SEARCH_SECONDS = 5
_A_TILE = 128  # for a parameter that is 0, such as spare rows
_MOST_WORKLOADS, _MOST_WORKAROUNDS = 12, 20


class Controls:
    """The controls of `case`, which is how a test prints the case of `failing`. None need have been checked.

    Those that keep most of the case come first. Where TVM chooses the steps, it does so in those too.
    """

    def __init__(self, harness: Harness, case: Case, failing: Checked, nearest: Case | None) -> None:
        self._harness, self._case, self._failing, self._given = harness, case, failing, nearest
        self._has_own_steps = bool(case.steps) and not lets_tvm_choose(case)

    def __iter__(self) -> Iterator[Control]:
        yield from self.nearest
        if not self._has_own_steps:
            yield from itertools.islice(self._other_workloads(), _MOST_WORKLOADS)
        if isinstance(self._case.workload, Graph) and not is_run_time(self._failing.verdict.symptom):
            plain = Graph((Tensor((4,)),), (Operation("add", (0, 0)),))
            yield "with one addition in place of the model", replace(self._case, workload=plain)
        cause = self._failing.verdict.cause
        is_unmade = cause is not None and (cause.kind, self._failing.verdict.stage) == (
            "workload",
            "schedule",
        )
        if not (is_unmade or isinstance(self._case.workload, Graph)):  # a workaround needs a function
            yield from itertools.islice(self._workarounds(), _MOST_WORKAROUNDS)

    @functools.cached_property
    def nearest(self) -> list[Control]:
        """The nearest passing case, if there is one. It is searched for only if none was given."""
        found = self._given
        if found and isinstance(found.workload, Graph) != isinstance(self._case.workload, Graph):
            found = None
        if self._has_own_steps:
            found = found or nearest_passing(self._harness, self._failing, _SEARCH_SECONDS)
            return [_control(self._failing.case, found)] if found else []
        is_other = found and found.workload != self._case.workload
        return (
            [_control(self._case, replace(self._case, workload=found.workload))] if found and is_other else []
        )

    def _other_workloads(self) -> Iterator[Control]:
        if isinstance(shipped := self._case.workload, Shipped):  # a failing one may be the simplest there is
            for change in _other_values(shipped):
                with contextlib.suppress(InputError):
                    yield _control(self._case, replace(self._case, workload=replace(shipped, **change)))
        with contextlib.suppress(InputError):
            for propose in itertools.chain.from_iterable(order.for_case(self._case)):
                for workload in (edit.make().case.workload for edit in propose(Candidate(self._case))):
                    if workload != self._case.workload:
                        yield _control(self._case, replace(self._case, workload=workload))

    def _workarounds(self) -> Iterator[Control]:
        waves = Workarounds(self._harness.tvm, self._case, self._failing).waves([])
        for each in itertools.chain.from_iterable(waves):
            with contextlib.suppress(HarnessError, InputError, WorkerLost):
                yield f"where {each.sentence}", each.make()


def _other_values(workload: Shipped) -> Iterator[dict[str, object]]:
    """Yield changes of one parameter each, the last and so the least basic first. Not all are valid."""
    for name, value in reversed(asdict(workload).items()):
        if isinstance(value, int):
            yield {name: not value if isinstance(value, bool) else 2 * value or _A_TILE}
        elif name == "dtype":
            yield {name: "float16" if value == "float32" else "float32"}


def _control(failing: Case, other: Case) -> Control:
    words = ", ".join(differences(failing, other)) or "with its steps on other loops"
    if isinstance(old := failing.workload, Shipped) and isinstance(new := other.workload, Shipped):
        changed = (f"{name}={value}" for name, value in asdict(new).items() if value != getattr(old, name))
        words = f"with {' and '.join(changed)}"
    # A function's whole text is one of its fields.
    return (words if len(words) < 200 and "\n" not in words else "on a slightly different workload"), other
