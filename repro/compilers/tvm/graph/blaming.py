"""Finding why a model differs from its framework: the importer or a Relax pass, and the wrong operator.

Everything here runs through LLVM, so no GPU kernel has a part in it.
"""

import bisect
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tvm import relax

from repro.compilers.tvm.graph.building import optimisations, through_llvm
from repro.compilers.tvm.graph.framework import (
    Expected,
    Imported,
    Operator,
    is_float,
    limits_of,
    nudged,
    share_for,
)
from repro.compilers.tvm.graph.inputs import Sample
from repro.compilers.tvm.graph.numpy_operators import reference_for, terms_of
from repro.compilers.tvm.graph.relax_functions import bindings_of, dtypes_in, is_tensor, returning
from repro.compilers.tvm.ir.nodes import Node, kind
from repro.compilers.tvm.messages.graph import Blamed
from repro.model.arrays import Array
from repro.model.cause import Cause

_WRONG = "wrong-output"
_HALF_ULP = 2.0**-24  # of float32
_TIES = 8  # integer results that rounding may flip; or a tenth of the tensor, if that is more
_JUMP = 8  # a factor. Amplified rounding error grows gradually between operators, and a miscompile jumps


class Blame:
    """The search for one sample's cause. Making one runs the unoptimised model, and keeps every result."""

    def __init__(self, imported: Imported, sample: Sample) -> None:
        self._imported, self._sample = imported, sample
        self._arguments = [*sample.inputs, *imported.weights]
        main = imported.module["main"]
        self._share = share_for(dtypes_in(main))
        used = bindings_of(relax.analysis.remove_all_unused(main))
        self._bindings = {each.var: each.value for each in used}
        self._order = [variable for variable in self._bindings if is_tensor(variable)]
        self._values = dict(zip(self._order, self._results(self._order, 0), strict=True))
        self._operators = [each for each in imported.operators if each.variable in self._values]
        self._values |= dict(zip(main.params, self._arguments, strict=True))

    def of_an_operator(self) -> Cause | None:
        """Return the cause of the first operator that is wrong by itself, if any.

        The framework is given TVM's operands for each operator, so errors do not add up.
        """
        model, inputs = self._imported.model, self._sample.inputs
        given = {each.key: self._values[each.variable] for each in self._operators}
        own = model.run_each(inputs, given)
        others = [
            model.run_each(arrays[: len(inputs)], dict(zip(given, arrays[len(inputs) :], strict=True)))
            for arrays in nudged([*inputs, *given.values()])
        ]
        for operator in (each for each in self._operators if each.key in own):
            expected = Expected.of(own[operator.key], [each[operator.key] for each in others], self._share)
            if not expected.admits(given[operator.key]) and (cause := self._cause_of(operator, expected)):
                return cause
        return None

    def of_the_outputs(self) -> Blamed:
        """Explain outputs that differ although each operator is right: by an optimisation, or by rounding."""
        names = optimisations()

        @functools.cache
        def outputs(count: int) -> list[Array]:
            return through_llvm(self._imported.module, count)(self._arguments)

        def is_wrong(count: int) -> bool:
            return self._sample.difference_from(outputs(count)) is not None

        if not is_wrong(len(names)):
            return Blamed()
        if is_wrong(0):
            return self._of_the_return(outputs(0))
        count = bisect.bisect_left(range(len(names)), True, key=is_wrong)
        # How far rounding alone has moved this model's outputs.
        pairs = zip(self._sample.outputs, outputs(0), strict=True)
        noise = max(output.distance(got) / (output.scale or 1) for output, got in pairs)
        return Blamed(self._of_a_pass(names[count - 1], count, max(noise, self._share / _JUMP**2)))

    def _of_the_return(self, got: list[Array]) -> Blamed:
        """Blame the importer if the model returns other values than the verified results, else rounding."""
        model = self._imported.model
        results = {each.key: self._values[each.variable] for each in self._operators}
        if not results.keys() >= set(keys := model.output_keys()):
            return Blamed()
        right = [
            Expected.of(results[key].reshape(output.value.shape), [], self._share)
            for key, output in zip(keys, self._sample.outputs, strict=True)
        ]
        if wrong := Sample("", [], right).difference_from(got):
            return Blamed(Cause("importer", model.importer, "wrong-return", wrong))
        return Blamed(is_rounding=True)

    def _of_a_pass(self, name: str, count: int, noise: float) -> Cause | None:
        """Blame the pass only if some result jumps well past `noise` when it joins the pipeline."""

        @functools.cache
        def jump(at: int, times: int = _JUMP**2) -> str | None:
            return self._change(at, count, min(noise * times, 0.5))

        at = bisect.bisect_left(range(len(self._order)), True, key=lambda at: bool(jump(at)))
        if at == len(self._order) or (at and jump(at - 1, _JUMP) and not jump(at, _JUMP**3)):
            return None
        later = set(self._order[at:])
        operator = next((each for each in self._operators if each.variable in later), "the model's output")
        return Cause("pass", name, _WRONG, f"the first wrong operator is {operator}: {jump(at)}")

    def _results(self, variables: Sequence[Node], optimised: int) -> list[Array]:
        module = returning(self._imported.module, variables)
        return through_llvm(module, optimised)(self._arguments)

    def _change(self, at: int, optimised: int, share: float) -> str | None:
        """Describe how the optimisations move a value that is live after binding `at`, if by over `share`."""
        later = list(self._bindings)
        later = later[list(map(hash, later)).index(hash(self._order[at])) + 1 :]
        needed = {each for variable in later for each in relax.analysis.free_vars(self._bindings[variable])}
        alive = [each for each in self._order[: at + 1] if each in needed or each.same_as(self._order[at])]
        for variable, got in zip(alive, self._results(alive, optimised), strict=True):
            expected = Expected.of(self._values[variable], [], share)
            if not expected.admits(got) and (is_float(got) or not _may_be_ties(expected, got)):
                return _difference(expected, got)
        return None

    def _cause_of(self, operator: Operator, expected: Expected) -> Cause | None:
        """Blame the importer if its calls compute something else, or LegalizeOps if one of them goes wrong.

        It returns None if the rounding of long sums is enough to explain the result.
        """
        got, calls = self._values[operator.variable], self._calls_for(operator)
        detail = f"the first wrong operator is {operator}: {_difference(expected, got)}"
        importer = Cause("importer", self._imported.model.importer, f"{_WRONG} of {operator.kind}", detail)
        known: dict[Node, Array | None] = {}
        for variable, call in calls:
            known[variable] = self._reference(variable, call, known)
        last = known[calls[-1][0]] if calls else got
        results = [self._values.get(variable, got) for variable, _ in calls]
        pairs = zip(calls, results, strict=True)
        terms = [terms_of(call, self._operands(call, {}), result) for (_, call), result in pairs]
        # Frameworks sum in float32 at least, and TVM in the result's own type.
        if last is not None and not expected.widened(sum(terms) * _HALF_ULP).admits(last.astype(got.dtype)):
            return importer
        drifts = [n and n * float(limits_of(each).eps) / 2 for n, each in zip(terms, results, strict=True)]
        if expected.widened(sum(drifts)).admits(got):
            return None
        for (variable, call), result, drift in zip(calls, results, drifts, strict=True):
            alone, share = self._reference(variable, call, {}), self._share + drift
            if alone is not None and not Expected.of(alone.astype(result.dtype), [], share).admits(result):
                return Cause("pass", "LegalizeOps", f"{_WRONG} of {call.op.name}", detail)
        unknown = (str(call.op.name) for var, call in calls if self._reference(var, call, {}) is None)
        doubt = f". The mistake may also be in LegalizeOps, for {', '.join(dict.fromkeys(unknown))}"
        return dataclasses.replace(importer, detail=detail + doubt) if last is None else None

    def _reference(self, variable: Node, call: Node, known: Mapping[Node, Array | None]) -> Array | None:
        """Return NumPy's result for the call, if any. Operands come from `known`, or else from TVM's run."""
        operands, result = self._operands(call, known), self._values.get(variable)
        if result is None or any(each is None for each in operands):
            return None
        if (found := reference_for(call, operands)) is None or found.size != result.size:
            return None
        return found.reshape(result.shape).astype(np.float64 if is_float(result) else result.dtype)

    def _operands(self, call: Node, known: Mapping[Node, Array | None]) -> list[Any]:
        return [self._operand(each, known) for each in call.args]

    def _calls_for(self, operator: Operator) -> list[tuple[Node, Node]]:
        """Return the calls that the importer made for this operator alone, each with its first result."""
        others = {each.variable for each in self._operators} - {operator.variable}
        own, pending = set(), [operator.variable]
        while pending:
            variable = pending.pop()
            if variable in self._bindings and variable not in others and variable not in own:
                own.add(variable)
                pending.extend(relax.analysis.free_vars(self._bindings[variable]))
        values = ((variable, value) for variable, value in self._bindings.items() if variable in own)
        calls = ((variable, value) for variable, value in values if kind(getattr(value, "op", None)) == "Op")
        return [(self._first_result(variable), call) for variable, call in calls]

    def _first_result(self, variable: Node) -> Node:
        for each, value in self._bindings.items():
            if kind(value) == "TupleGetItem" and value.tuple_value.same_as(variable) and value.index == 0:
                return each
        return variable

    def _operand(self, value: Node, known: Mapping[Node, Array | None]) -> Any:
        """Return an operand's value with floats widened to float64, or None if it is not known."""
        if value in known:
            return known[value]
        if kind(value) in ("Tuple", "ShapeExpr"):
            fields = value.fields if kind(value) == "Tuple" else value.values
            parts = [self._operand(each, known) for each in fields]
            return None if any(each is None for each in parts) else parts
        constant: Any = getattr(value, "data" if kind(value) == "Constant" else "value", None)
        found = self._values.get(value, constant.numpy() if kind(constant) == "Tensor" else constant)
        if not isinstance(found, np.ndarray):
            return found if isinstance(found, int | float) else None
        return found.astype(np.float64) if is_float(found) else found


def _may_be_ties(expected: Expected, got: Array) -> bool:
    return got.size == expected.value.size and expected.wrong(got).sum() <= max(_TIES, got.size / 10)


def _difference(expected: Expected, got: Array) -> str:
    if got.size != expected.value.size:
        return f"its result has the shape {list(got.shape)}, not {list(expected.value.shape)}"
    return f"its result is off by {expected.distance(got):.3g}, on values up to {expected.scale:.3g}"
