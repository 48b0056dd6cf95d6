"""What is wrong with one snapshot: by its text alone, or when it runs."""

import functools
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from repro.compilers.tvm.cause.snapshots import Snapshot
from repro.compilers.tvm.evaluator import Evaluation, Program
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import kind, region_buffer, walk
from repro.isolate.serving import announce
from repro.model.arrays import Array, input_array, unpack
from repro.model.cause import ViolationKind

Findings = Mapping[ViolationKind, Violation]
_NEEDS_CONSTANT_EXTENT = (2, 3)  # ForKind.VECTORIZED and UNROLLED
_ROUNDING = 1e-9  # of doubles, summed in another order


class Examiner:
    """Runs the snapshots of one function on the same inputs, each at most once.

    `parameters` are in a Kernel's form. Outputs are held to their `expected` where they have it, and
    otherwise to what `unscheduled` gives. With `wraps`, every integer overflows as it does on a GPU.
    """

    def __init__(
        self,
        unscheduled: Snapshot,
        parameters: list[dict[str, Any]],
        seed: int,
        tolerance: Mapping[str, float],
        asynchronous: bool,
        sizes: Mapping[str, int | float] | None = None,
        wraps: bool = False,
    ) -> None:
        self._sizes, self._wraps = sizes or {}, wraps
        self._unscheduled, self._parameters, self._tolerance = unscheduled, parameters, tolerance
        self._seed, self._asynchronous = seed, asynchronous
        self.outputs = tuple(at for at, each in enumerate(parameters) if each["role"] == "output")
        self.program = functools.cache(self._program)
        self.evaluation = functools.cache(self._evaluation)
        self._clean_runs: dict[Hashable, Evaluation] = {}

    def flaws(self, snapshot: Snapshot) -> Findings:
        """What makes it no valid program, found without running it."""
        found = list(_flaws_in_statements(snapshot))
        if names := self.program(snapshot).undefined:
            found.append(
                Violation("undefined-variable", f"{names[0]} is used where nothing defines it", name=names[0])
            )
        return {damage.harm: damage for damage in reversed(found)}

    def harm(self, snapshot: Snapshot) -> Findings:
        """What goes wrong when it runs. It raises Undecided where the evaluator cannot say."""
        if undefined := self.flaws(snapshot).get("undefined-variable"):
            return {undefined.harm: undefined}
        evaluation = self.evaluation(snapshot)
        return evaluation.damage | {damage.harm: damage for damage in self._wrong_outputs(evaluation)}

    def _program(self, snapshot: Snapshot) -> Program:
        return Program(
            snapshot.function,
            snapshot.kernels,
            snapshot.threads,
            self._asynchronous,
            self._sizes,
            self._wraps,
        )

    def _evaluation(self, snapshot: Snapshot) -> Evaluation:
        """Many steps, such as `unroll`, change nothing that runs, so a run with no damage is reused."""
        announce("cause")  # the deadline is for each run
        program = self.program(snapshot)
        if (behaviour := program.behaviour()) in self._clean_runs:
            return self._clean_runs[behaviour]
        evaluation = program.run(self._inputs, [each["shape"] for each in self._parameters], self.outputs)
        if not evaluation.damage:  # damage names the nodes of its own snapshot
            self._clean_runs[behaviour] = evaluation
        return evaluation

    @functools.cached_property
    def _inputs(self) -> dict[int, Array]:
        return {
            position: input_array(
                self._seed,
                position,
                each["shape"],
                each["dtype"],
                **each.get("values", _small(each["dtype"])),
            )
            for position, each in enumerate(self._parameters)
            if each["role"] == "input" or each.get("in_place")
        }

    def _wrong_outputs(self, evaluation: Evaluation) -> Iterator[Violation]:
        for position, got in evaluation.outputs.items():
            output, tolerance = self._parameters[position], self._tolerance
            if output.get("expected"):
                wanted = unpack(output["expected"], output["shape"], output["dtype"]).astype(np.float64)
            else:
                wanted, tolerance = self.evaluation(self._unscheduled).outputs[position], {}
            relative, absolute = (tolerance.get(name, 0) + _ROUNDING for name in ("relative", "absolute"))
            wrong = ~np.isclose(got, wanted, relative, absolute) & ~np.isnan(wanted)
            if output.get("slack"):
                slack = unpack(output["slack"], output["shape"], "float32")
                wrong = ~np.isclose(got, wanted, _ROUNDING, np.nan_to_num(slack) + _ROUNDING) & np.isfinite(
                    slack
                )
            cases: tuple[tuple[ViolationKind, Array], ...] = (
                ("wrong-output", wrong),
                ("unset-output", wrong & np.isnan(got)),
            )
            for harm, elements in cases:
                if elements.any():
                    index = tuple(map(int, np.unravel_index(elements.argmax(), elements.shape)))
                    value = (
                        "comes from memory that nothing wrote"
                        if np.isnan(got[index])
                        else f"is {got[index]:.9g}"
                    )
                    yield Violation(
                        harm,
                        f"{output['name']}{list(index)} {value}, and should be {wanted[index]:.9g}",
                        name=output["name"],
                    )


def _small(dtype: str) -> dict[str, int]:
    return {"low": 0 if dtype.startswith(("u", "bool")) else -9, "high": 1 if dtype == "bool" else 9}


def _flaws_in_statements(snapshot: Snapshot) -> Iterator[Violation]:
    for function in (snapshot.function, *snapshot.kernels.values()):
        for statement, _ in walk(function.body):
            if kind(statement) == "For":
                if int(statement.kind) in _NEEDS_CONSTANT_EXTENT and kind(statement.extent) != "IntImm":
                    words = f"the loop over {statement.loop_var} has the extent {statement.extent}"
                    yield Violation("variable-extent", words, name=str(statement.loop_var))
            elif kind(statement) == "SBlock":
                for index, axis, *_ in statement.annotations.get("buffer_dim_align", ()):
                    buffer = region_buffer(statement.writes[int(index)])
                    if int(axis) >= len(buffer.shape):
                        words = f"{statement.name_hint} aligns axis {axis}, which {buffer.name} lacks"
                        yield Violation("stray-annotation", words, name=str(buffer.name))
