"""The IR verifier: static checks of one snapshot, and its evaluation against the reference."""

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from tvm import s_tir
from tvm.tirx.analysis import undefined_vars

from repro.compilers.tvm.cause.snapshots import CROSS_THREAD_REDUCTION_PASS, Snapshot
from repro.compilers.tvm.evaluator import Evaluation, TranslatedProgram
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import (
    REDUCTION_AXIS,
    Node,
    dtype_of,
    kind,
    op_name,
    region_buffer,
    thread_axis,
    walk,
)
from repro.isolate.serving import announce
from repro.model.arrays import Array, input_array, unpack
from repro.model.cause import ViolationKind

Violations = Mapping[ViolationKind, Violation]  # one of each kind
_NEEDS_CONSTANT_EXTENT = (2, 3)  # ForKind.VECTORIZED and UNROLLED
_ROUNDING = 1e-9  # of doubles, summed in another order


class Verifier:
    """Verifies the snapshots of one function. Each is evaluated at most once, and all on the same inputs.

    `parameters` are in a Kernel's form. An output is compared with its `expected` value if it has one, and
    otherwise with that of `unscheduled`. With `wraps`, every integer overflows as it does on a GPU.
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
        self.unscheduled, self._parameters, self._tolerance = unscheduled, parameters, tolerance
        self._seed, self._asynchronous = seed, asynchronous
        self.outputs = tuple(at for at, each in enumerate(parameters) if each["role"] == "output")
        self.program = functools.cache(self._program)
        self.evaluation = functools.cache(self._evaluation)
        self._clean_runs: dict[Hashable, Evaluation] = {}

    def fatal(self, snapshot: Snapshot, raiser: str, diagnosis: str) -> Violations:
        """Return the static violations that explain an error of the step `raiser`, with that diagnosis."""
        found: dict[ViolationKind, Violation] = {}
        for check in CHECKS:
            if check.explains(raiser, diagnosis):
                for violation in check.find(snapshot, self):
                    found.setdefault(violation.kind, violation)
        return found

    def validate(self, snapshot: Snapshot) -> Violations:
        """Evaluate the snapshot and return its violations. Raise Undecided if the evaluator cannot say."""
        if undefined := next(_undefined_variables(snapshot, self), None):
            return {undefined.kind: undefined}
        evaluation = self.evaluation(snapshot)
        return evaluation.violations | {each.kind: each for each in self._wrong_outputs(evaluation)}

    def _program(self, snapshot: Snapshot) -> TranslatedProgram:
        options = self._asynchronous, self._sizes, self._wraps
        return TranslatedProgram(snapshot.function, snapshot.kernels, snapshot.threads, *options)

    def _evaluation(self, snapshot: Snapshot) -> Evaluation:
        """Run the snapshot. A clean run is reused, since many steps, such as `unroll`, do not alter it."""
        announce("cause")  # the deadline is for each run
        program = self.program(snapshot)
        if (behaviour := program.behaviour()) in self._clean_runs:
            return self._clean_runs[behaviour]
        evaluation = program.run(self._inputs, [each["shape"] for each in self._parameters], self.outputs)
        if not evaluation.violations:  # a violation names the nodes of its own snapshot
            self._clean_runs[behaviour] = evaluation
        return evaluation

    @functools.cached_property
    def _inputs(self) -> dict[int, Array]:
        return {
            at: input_array(self._seed, at, each["shape"], each["dtype"], **_values_of(each))
            for at, each in enumerate(self._parameters)
            if each["role"] == "input" or each.get("in_place")
        }

    def _wrong_outputs(self, evaluation: Evaluation) -> Iterator[Violation]:
        for position, got in evaluation.outputs.items():
            output, tolerance = self._parameters[position], self._tolerance
            if output.get("expected"):
                wanted = unpack(output["expected"], output["shape"], output["dtype"]).astype(np.float64)
            else:
                wanted, tolerance = self.evaluation(self.unscheduled).outputs[position], {}
            relative, absolute = (tolerance.get(name, 0) + _ROUNDING for name in ("relative", "absolute"))
            wrong = ~np.isclose(got, wanted, relative, absolute) & ~np.isnan(wanted)
            if output.get("slack"):
                slack = unpack(output["slack"], output["shape"], "float32")
                is_close = np.isclose(got, wanted, _ROUNDING, np.nan_to_num(slack) + _ROUNDING)
                wrong = ~is_close & np.isfinite(slack)
            cases: dict[ViolationKind, Array] = {"wrong-output": wrong, "unset-output": wrong & np.isnan(got)}
            for of_kind, elements in cases.items():
                if elements.any():
                    index = tuple(map(int, np.unravel_index(elements.argmax(), elements.shape)))
                    is_unset = np.isnan(got[index])
                    value = "comes from memory that nothing wrote" if is_unset else f"is {got[index]:.9g}"
                    message = f"{output['name']}{list(index)} {value}, and should be {wanted[index]:.9g}"
                    yield Violation(of_kind, message, name=output["name"])


def _values_of(parameter: dict[str, Any]) -> Any:
    dtype = parameter["dtype"]
    small = {"low": 0 if dtype.startswith(("u", "bool")) else -9, "high": 1 if dtype == "bool" else 9}
    return parameter.get("values", small)


# ---- Static checks


def _undefined_variables(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    for name in verifier.program(snapshot).undefined[:1]:
        yield Violation("undefined-variable", f"{name} is used where nothing defines it", name=name)


def _stray_annotations(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    for block in snapshot.statements("SBlock"):
        for index, axis, *_ in block.annotations.get("buffer_dim_align", ()):
            buffer = region_buffer(block.writes[int(index)])
            if int(axis) >= len(buffer.shape):
                message = f"{block.name_hint} aligns axis {axis}, which {buffer.name} lacks"
                yield Violation("stray-annotation", message, name=str(buffer.name))


def _mixed_operands(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    for a, b in verifier.program(snapshot).operand_pairs:
        if {dtype_of(a), dtype_of(b)} == {"int32", "int64"}:
            message = f"one operation joins the {dtype_of(a)} {a} and the {dtype_of(b)} {b}"
            yield Violation("index-widths-mixed", message)
            return


def _mixed_bindings(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the block axes that are bound to a value of another width, the last one first."""
    for realize in reversed(snapshot.statements("SBlockRealize")):
        for axis, value in reversed(list(zip(realize.block.iter_vars, realize.iter_values, strict=True))):
            if kind(value) != "IntImm" and dtype_of(value) != dtype_of(axis.var):
                binding = f"the {dtype_of(axis.var)} axis {axis.var} to the {dtype_of(value)} {value}"
                yield Violation("index-widths-mixed", f"{realize.block.name_hint} binds {binding}")


def _variable_extents(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    for loop in snapshot.statements("For"):
        if int(loop.kind) in _NEEDS_CONSTANT_EXTENT and kind(loop.extent) != "IntImm":
            message = f"the loop over {loop.loop_var} has the extent {loop.extent}"
            yield Violation("variable-extent", message, name=str(loop.loop_var))


def _foreign_calls(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the calls of Hexagon's DMA intrinsics that compilation has added."""
    added = verifier.program(snapshot).calls - verifier.program(verifier.unscheduled).calls
    for statement in snapshot.statements("Evaluate"):
        if (call := str(op_name(statement.value))) in added and call.startswith("dma_"):
            yield Violation("foreign-call", f"it calls {call}, which the target does not have")


def _differing_extents(snapshot: Snapshot, verifier: Verifier) -> Iterable[Violation]:
    """Return the last loop whose extent differs from the first on its thread axis in the same kernel."""
    first: dict[tuple[int, str], int] = {}
    found = []
    for loop, around in walk(snapshot.function.body):
        if (axis := thread_axis(loop)) and kind(loop.extent) == "IntImm":
            kernel, extent = next(filter(thread_axis, (*around, loop))), int(loop.extent)
            if (other := first.setdefault((hash(kernel), axis), extent)) != extent:
                found = [Violation("thread-extents-differ", f"{axis} has the extents {other} and {extent}")]
    return found


def _undeclared_accesses(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the pipelined blocks that write memory but declare no reads or writes."""
    for block, ancestors in _blocks_without_regions(snapshot.function):
        if any(map(is_pipelined, ancestors)):
            message = f"{block.name_hint} declares no reads or writes, and is a stage of a software pipeline"
            yield Violation("undeclared-access", message)


def _partial_reductions(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the reduction blocks that a partitioned loop leaves with only a part of their reduction axis."""
    for block, _ in _blocks_without_regions(snapshot.function):
        for inner, _ in walk(block.body) if kind(block.body) == "For" else ():
            if kind(inner) == "SBlockRealize" and _reduces_over(inner, block.body.loop_var):
                yield Violation("wrong-output", f"{inner.block.name_hint} holds only a part of its reduction")


def _uncovered_reads(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the blocks that have lost TVM's region cover since the unscheduled function, in order of name."""
    for name in sorted(_uncovered(snapshot.function) - _uncovered(verifier.unscheduled.function)):
        message = f"{name} reads elements that another turn of its loop writes"
        yield Violation("wrong-output", message, name=name)


class Check(NamedTuple):
    """A static check. What it finds is invalid IR wherever it occurs, unless another field limits that."""

    find: Callable[[Snapshot, Verifier], Iterable[Violation]]
    rejected_by: str | None = None  # the only step that raises on it
    diagnosis: str | None = None  # it is mostly harmless, and explains only an error with this diagnosis rule
    unless_in: tuple[str, ...] = ()  # steps that raise that error through a defect of their own
    misleads: str | None = None  # no step raises on it, but this pass may then miscompile
    is_of_schedule: bool = False  # it can be checked only before the passes

    def explains(self, raiser: str, diagnosis: str) -> bool:
        """Whether what it finds accounts for an error of that step with that diagnosis."""
        is_of_step = self.rejected_by in (None, raiser) and raiser not in self.unless_in
        return is_of_step and self.diagnosis in (None, diagnosis) and not self.misleads


CHECKS = (
    Check(_undefined_variables),
    Check(_stray_annotations),
    Check(_mixed_operands),
    Check(_mixed_bindings, diagnosis="index-widths-mixed", unless_in=("read_at", "write_at")),
    Check(_variable_extents, diagnosis="extent-not-constant"),  # a later pass may fold it to a constant
    Check(_foreign_calls, rejected_by="codegen"),
    Check(_differing_extents, rejected_by="s_tir.UnifyThreadBinding"),
    Check(_undeclared_accesses, misleads="s_tir.InjectSoftwarePipeline"),
    Check(_partial_reductions, misleads=CROSS_THREAD_REDUCTION_PASS),
    Check(_uncovered_reads, misleads="s_tir.PlanAndUpdateBufferAllocationLocation", is_of_schedule=True),
)


def is_pipelined(statement: Node) -> bool:
    return kind(statement) == "For" and "software_pipeline_stage" in statement.annotations


@functools.lru_cache(maxsize=2)  # a search asks for the unscheduled function's beside each other one's
def _uncovered(function: Node) -> set[str]:
    """Return the blocks whose reads TVM cannot prove written under the loops shared with the writers."""
    state = s_tir.ScheduleState(function)
    blocks = (block for block, _ in walk(function.body) if kind(block) == "SBlock")
    return {
        str(it.name_hint) for it in blocks if not state._get_cached_flags(state.get_sref(it)).region_cover
    }


def _blocks_without_regions(function: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Yield each block below the root that declares no access though one in it writes, with its ancestors."""
    for block, ancestors in walk(function.body):
        if kind(block) != "SBlock" or len(ancestors) == 1 or block.reads or block.writes:
            continue
        if any(kind(inner) == "SBlock" and inner.writes for inner, _ in walk(block.body)):
            yield block, ancestors


def _reduces_over(realize: Node, variable: Node) -> bool:
    pairs = zip(realize.block.iter_vars, realize.iter_values, strict=True)
    values = (value for axis, value in pairs if axis.iter_type == REDUCTION_AXIS)
    return any(used.same_as(variable) for value in values for used in undefined_vars(value))
