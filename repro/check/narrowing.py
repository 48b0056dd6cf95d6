"""The cause of a graph's fault: that of the one function which fails alike, or else an operator or a pass.

A defect thus has the same Cause in a graph as in a function by itself.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import astuple, replace

from repro.check.functions import case_of
from repro.compilers.tvm.edits.graph_passes import alone
from repro.compilers.tvm.graph_script import value_names
from repro.compilers.tvm.messages.narrowing import LEGALISING, Part
from repro.compilers.tvm.tracing import damage_of
from repro.model.case import Case
from repro.model.cause import Cause, Damage, Traced
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.facts import Fact
from repro.model.kernel import Values
from repro.model.verdict import Verdict, is_run_time
from repro.model.workloads import Graph, Tensor, TVMScript

if TYPE_CHECKING:
    from repro.check.harness import Harness

# A graph builds without these. Leaving out FuseOps idles FuseTIR too, so FuseTIR is tried first.
_OPTIONAL_PASSES = ("FoldConstant", "RewriteDataflowReshape", "FuseTIR", "FuseOps")
_NO_KERNEL = "unbound-no-kernel"
# These operators share their code in TOPI for one, two and three spatial axes, and so their defects.
# The one for two axes stands for them all.
_OF_ANY_RANK = re.compile(r"(?:(?<=_pool)|(?<=resize))[123]d$")
_WRONG = "wrong-output"
_SMALL = Values(1, 2)  # which no type rounds, and which lie far from its limits


class Narrowing:
    """The search for the cause of one graph's fault. It checks the graph's functions as it needs them."""

    def __init__(self, harness: "Harness", failing: Checked) -> None:
        assert isinstance(failing.case.workload, Graph)
        self._harness, self._failing, self._graph = harness, failing, failing.case.workload
        self._verdict, self._has_run = failing.verdict, is_run_time(failing.verdict.symptom)
        self._split = harness.tvm.split(failing.case, failing.verdict.ran_on["arch"])
        self._seen: list[tuple[Part, Checked | None]] = []  # None where a function could not be checked

    @functools.cached_property
    def function(self) -> Checked | None:
        """The check of the first function that fails as the graph does, with dlight's steps written out.

        One with the very symptom is preferred. Functions are run on inputs of their own, and only if all
        pass, on those of the graph.
        """
        for checks in self._rounds():
            alike = []
            for part, checked in checks:
                self._seen.append((part, checked))
                if checked and checked.verdict.symptom == self._verdict.symptom:
                    return checked
                alike += [checked] if checked and self._is_alike(checked.verdict) else []
            if alike:
                return alike[0]
        return None

    @property
    def is_each_function_right(self) -> bool:
        """Whether every function that the graph calls was run, and agreed with its unscheduled form."""
        if self.function is not None or not self._seen:
            return False
        return all(self._is_right(part, checked) for part, checked in self._seen)

    def trace(self, show: bool = False) -> Traced:
        """Find the cause. One that lies in a function as TVM legalised it has the Relax operator as place."""
        traced = self._unplaced(show)
        if (cause := traced.cause) is None or cause.kind != "workload":
            return traced

        start = self._shortest_start(lambda start: self._may_have(cause, start))
        damage = Damage(cause.done.name, f"relax.{_OF_ANY_RANK.sub('2d', start.operations[-1].op)}")
        facts = tuple(map(str, self._facts_of_last(start))) if damage.name == _WRONG else cause.facts
        return dataclasses.replace(traced, cause=dataclasses.replace(cause, damage=str(damage), facts=facts))

    def _may_have(self, cause: Cause, start: Case) -> bool:
        """Whether the first part of the graph has that cause, or for a wrong output is not cleared of it."""
        checked, is_of_values = self._check(start), cause.done.name == _WRONG
        if checked is None or not self._is_alike(checked.verdict):
            return is_of_values and _is_uncompared(checked)  # what is too loosely bounded may still be NaN
        found = Narrowing(self._harness, checked)._unplaced().cause
        return found == cause or (is_of_values and found is None)

    def _is_right(self, part: Part, checked: Checked | None) -> bool:
        """Whether the function passes. Where the graph's inputs leave it no defined output, others decide."""
        if _is_uncompared(checked):
            checked = self._check_part(part, {})
        return checked is not None and checked.verdict.outcome == "pass"

    def _unplaced(self, show: bool = False) -> Traced:
        if name := self._split.raised_by:
            damage, frame = damage_of(self._verdict), self._split.frame
            if name in LEGALISING:
                return Traced(Cause("workload", "workload", str(Damage(damage, name)), frame=frame))
            return Traced(Cause("pass", name, damage, frame=frame))
        if self.function is not None:
            return self._of_the_function(self.function, show)
        if self._has_run and self.is_each_function_right:
            return self._of_the_relax_passes()
        return Traced(no_cause="no function of the graph is shown to fail alike by itself")

    def _of_the_function(self, function: Checked, show: bool) -> Traced:
        patient = dataclasses.replace(function, is_confirmed=self._failing.is_confirmed)
        traced, verdict = self._harness.trace(patient, show), function.verdict
        if traced.cause is None and verdict.fault == "missing_thread_binding":
            # Whether TVM then refuses the function depends on its release and on the dtype.
            damage = Damage("unbound-stage" if verdict.rule == "unbound-stage" else _NO_KERNEL, "tvmscript")
            traced = Traced(Cause("workload", "workload", str(damage), traced.no_cause or ""))
        return dataclasses.replace(traced, blame=traced.blame or verdict.blame)

    def _of_the_relax_passes(self) -> Traced:
        """Blame the optional pass without which the graph is right, or the operator if it needs none."""
        case, detail = self._failing.case, self._verdict.evidence.message
        plain = self._check(case, _OPTIONAL_PASSES)
        if plain and plain.verdict.fault == self._verdict.fault == "wrong_result":
            detail = f"each function agrees with its unscheduled form, but not with the operator: {detail}"
            return Traced(Cause("workload", "workload", str(Damage(_WRONG, "tvmscript")), detail))
        for name in _OPTIONAL_PASSES if plain and plain.verdict.outcome == "pass" else ():
            if (checked := self._check(case, [name])) and checked.verdict.outcome == "pass":
                return Traced(Cause("pass", name, _WRONG, f"the graph is right without it: {detail}"))
        return Traced(no_cause="each function of the graph is right by itself, and no one pass is to blame")

    def _shortest_start(self, fails: Callable[[Case], bool]) -> Graph:
        """Return the graph, cut off after the first operator with which it fails.

        A shorter graph draws other inputs, so each is also tried on those that showed the fault.
        """
        choices = [
            self._graph.inputs,
            *([self._inputs_that_failed()] if self._failing.kernel and self._has_run else []),
        ]
        starts = (
            replace(self._graph, inputs=inputs, operations=self._graph.operations[:count])
            for count in range(1, len(self._graph.operations))
            for inputs in choices
        )
        return next((it for it in starts if fails(replace(self._failing.case, workload=it))), self._graph)

    def _facts_of_last(self, graph: Graph) -> Iterator[Fact]:
        """Yield what holds of the graph's last operator, which gives a wrong output."""
        if any(isinstance(value, bool) for value in graph.operations[-1].attributes.values()):
            yield Fact.FLAG
        last = alone(graph, len(graph.inputs) + len(graph.operations) - 1, self._harness.tvm.types_of(graph))
        small = tuple(it if it.dtype == "bool" else Tensor(it.shape, it.dtype, _SMALL) for it in last.inputs)
        checked = self._check(replace(self._failing.case, workload=replace(last, inputs=small)))
        if checked and (checked.verdict.outcome == "pass" or _is_uncompared(checked)):
            yield Fact.SPARES_SMALL_NUMBERS

    def _inputs_that_failed(self) -> tuple[Tensor, ...]:
        positions = itertools.count()
        return tuple(
            replace(each, values=self._failing_values(next(positions))) if each.constant is None else each
            for each in self._graph.inputs
        )

    def _failing_values(self, at: int) -> Values:
        from repro.model.arrays import input_array, pack  # NumPy would slow every command's start

        kernel = self._failing.kernel
        assert kernel is not None
        buffer = kernel.buffers[at]
        array = input_array(kernel.seed, at, buffer.shape, buffer.dtype, *astuple(buffer.values))
        return Values(0, 0, data=pack(array))

    def _rounds(self) -> Iterator[Iterator[tuple[Part, Checked | None]]]:
        parts = [part for part in self._split.parts if part.is_called or not self._has_run]
        yield ((part, self._check_part(part, self._declared_values(part))) for part in parts)
        if self._has_run:
            yield ((it, self._check_part(it, given)) for it in parts if (given := self._exact_values(it)))

    def _declared_values(self, part: Part) -> dict[str, Values]:
        declared = [each.values for each in self._graph.inputs if each.constant is None]
        return {name: values for name, at in part.parameters.items() if (values := declared[at])}

    def _exact_values(self, part: Part) -> dict[str, Values]:
        constants = {name: Values(0, 0, data=data) for name, data in part.constants.items()}
        parameters = part.parameters if self._failing.kernel else {}
        computed = {name: it for name, it in self._computed.items() if name in part.function.buffers}
        return computed | constants | {name: self._failing_values(at) for name, at in parameters.items()}

    @functools.cached_property
    def _computed(self) -> dict[str, Values]:
        """The graph's values on the inputs that failed, by the names that a fused function keeps."""
        from repro.compilers.numpy_reference.graphs import values_in
        from repro.model.arrays import pack

        if self._failing.kernel is None:
            return {}
        failed = replace(self._graph, inputs=self._inputs_that_failed())
        arrays = zip(value_names(self._graph.plain()), values_in(failed), strict=True)
        read = {name for part in self._split.parts for name in part.function.buffers}
        return {name: Values(0, 0, data=pack(array)) for name, array in arrays if name in read}

    def _check_part(self, part: Part, inputs: dict[str, Values]) -> Checked | None:
        try:
            case = case_of(part.function)
        except InputError:
            return None
        assert isinstance(case.workload, TVMScript)
        workload = replace(case.workload, sizes=part.sizes, inputs=inputs)
        # Whatever has no steps is as TVM's pipeline leaves it, which is TVM's choice too.
        target = self._failing.case.target
        case = replace(case, workload=workload, target=target, scheduled_by_tvm=True)
        if self._verdict.stage in ("schedule", "lower"):  # one that lowers is spared NVRTC and its reference
            lowered = self._harness.tvm.lower(case, self._verdict.ran_on["arch"], fresh=False)
            if lowered.kernel is not None:
                return None
        return self._check(case)

    def _check(self, case: Case, skipped: Sequence[str] | None = None) -> Checked | None:
        """Check a case as far as the graph came. Return None if it cannot be, which shows nothing."""
        cells = [] if self._verdict.stage in ("schedule", "lower", "compile") else [FORK]
        try:
            return self._harness.check(
                case, executor=self._verdict.executor, cells=cells, skip_passes=skipped
            )
        except (InputError, CaseError):
            return None

    def _is_alike(self, verdict: Verdict) -> bool:
        """Whether it has the graph's fault. An overrun in one tensor may be a wrong result among several."""
        return verdict.fault == self._verdict.fault or (self._has_run and is_run_time(verdict.symptom))


def _is_uncompared(checked: Checked | None) -> bool:
    """Whether it ran with no fault, on inputs for which no output is known."""
    verdict = checked.verdict if checked else None
    return verdict is not None and verdict.outcome == "not_checked" and verdict.stage == "compare"
