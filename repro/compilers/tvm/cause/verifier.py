"""The IR verifier: static checks of one snapshot, and its evaluation against the reference."""

import contextlib
import functools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from tvm import s_tir
from tvm.tirx.analysis import undefined_vars

from repro.compilers.tvm.cause.snapshots import CROSS_THREAD_REDUCTION_PASS, Snapshot
from repro.compilers.tvm.evaluator import Element, Evaluation, TranslatedProgram
from repro.compilers.tvm.evaluator.machine import TooLarge, Violation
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
Elements = tuple[Element, ...]
_SAMPLE_STATEMENTS, _MOST_SAMPLED = 200_000, 16  # for further elements, where a slice is cheap
_GOLDEN = 0.6180339887  # its multiples fall evenly, and at no fixed place in a tile
_OVERRUNS = {"write-outside", "read-outside"}
_MISALIGNED = ("misaligned-copy", "misaligned-fragment")
_ROUNDING = 1e-9  # of doubles, summed in another order


class Verifier:
    """Verifies the snapshots of one function. Each is evaluated at most once, and all on the same inputs.

    `parameters` are in a Kernel's form. An output is compared with its `expected` value if it has one, and
    otherwise with that of `unscheduled`. With `wraps`, every integer overflows as it does on a GPU.

    Once a snapshot is too large to run whole, each is judged by the slice of one sample of the outputs. The
    sample has an element that is known to be wrong, from a whole run or from an output's `seen_wrong` index.
    If none is known, the first slice must show a violation, since a few right elements prove nothing.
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
        self._judged: dict[Snapshot, Violations] = {}
        self._lead: Elements | None = next(self._seen_wrong(), None)  # whose slice should show the fault
        self._sample: Elements | None = None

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
        if snapshot not in self._judged:
            self._judged[snapshot] = self._judge(snapshot)
        return self._judged[snapshot]

    def misalignments(self, snapshot: Snapshot) -> Violations:
        """Return its misaligned copies and fragments. A vector may lie anywhere in TIR."""
        found = self.validate(snapshot) if self.program(snapshot).checks_alignment else {}
        return {key: each for key, each in found.items() if key in _MISALIGNED}

    def _judge(self, snapshot: Snapshot) -> Violations:
        if self._sample is None:
            with contextlib.suppress(TooLarge):
                return self._of_whole(snapshot)
            sample = self._widened(snapshot, self._lead or self._elements_at(1))
            if self._lead is None and not self._violations(snapshot, sample):
                raise TooLarge
            self._sample = sample
        return self._violations(snapshot, self._sample)

    def _widened(self, snapshot: Snapshot, lead: Elements) -> Elements:
        """Add what is cheap. A step can spoil the output, and leave one element within its tolerance."""
        count = min(_SAMPLE_STATEMENTS // max(self.evaluation(snapshot, lead).statements, 1), _MOST_SAMPLED)
        more = (each for turn in range(count) for each in self._elements_at(turn * _GOLDEN % 1))
        return tuple(dict.fromkeys((*lead, *more)))

    def _of_whole(self, snapshot: Snapshot) -> Violations:
        """Run all of it, and note which elements' slice would show the same."""
        found = self._violations(snapshot, None)
        if wrong := found.get("wrong-output"):
            self._lead = wrong.elements
        elif self._lead is None and found and found.keys() <= _OVERRUNS:  # any slice seeks those
            self._lead = self._elements_at(1)
        return found

    def _violations(self, snapshot: Snapshot, elements: Elements | None) -> Violations:
        evaluation = self.evaluation(snapshot, elements)
        return evaluation.violations | {each.kind: each for each in self._wrong_outputs(evaluation, elements)}

    def _seen_wrong(self) -> Iterator[Elements]:
        for position, each in enumerate(self._parameters):
            if (index := each.get("seen_wrong")) is not None and position in self.outputs:
                yield ((position, int(np.ravel_multi_index(index, each["shape"])) if index else 0),)

    def _elements_at(self, fraction: float) -> Elements:
        sizes = {position: math.prod(self._parameters[position]["shape"]) for position in self.outputs}
        return tuple((position, int(fraction * (size - 1))) for position, size in sizes.items() if size)

    def _program(self, snapshot: Snapshot) -> TranslatedProgram:
        options = self._asynchronous, self._sizes, self._wraps
        return TranslatedProgram(snapshot.function, snapshot.kernels, snapshot.threads, *options)

    def _evaluation(self, snapshot: Snapshot, elements: Elements | None) -> Evaluation:
        """Run the snapshot, or its slice. A clean run is reused, since many steps do not alter it."""
        announce("cause")  # the deadline is for each run
        program = self.program(snapshot)
        if (behaviour := (program.behaviour(), elements)) in self._clean_runs:
            return self._clean_runs[behaviour]
        given = self._inputs, [each["shape"] for each in self._parameters], self.outputs
        evaluation = program.run(*given) if elements is None else program.run_slice(*given, elements)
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

    def _wrong_outputs(self, evaluation: Evaluation, elements: Elements | None) -> Iterator[Violation]:
        for position, got in evaluation.outputs.items():
            output, tolerance = self._parameters[position], self._tolerance
            if output.get("expected"):
                wanted = unpack(output["expected"], output["shape"], output["dtype"]).astype(got.dtype)
            else:
                wanted, tolerance = self.evaluation(self.unscheduled, elements).outputs[position], {}
            rounding = _ROUNDING if "float" in output["dtype"] else 0
            relative, absolute = (tolerance.get(name, 0) + rounding for name in ("relative", "absolute"))
            wrong = ~np.isclose(got, wanted, relative, absolute) & ~np.isnan(wanted)
            if output.get("slack"):
                slack = unpack(output["slack"], output["shape"], "float32")
                is_close = np.isclose(got, wanted, rounding, np.nan_to_num(slack) + rounding)
                wrong = ~is_close & np.isfinite(slack)
            if elements is not None:
                asked = [index for at, index in elements if at == position]
                wrong &= np.isin(np.arange(got.size), asked).reshape(got.shape)
            cases: dict[ViolationKind, Array] = {"wrong-output": wrong, "unset-output": wrong & np.isnan(got)}
            for of_kind, is_such in cases.items():
                if is_such.any():
                    first = int(is_such.argmax())
                    index = tuple(map(int, np.unravel_index(first, is_such.shape)))
                    is_unset = np.isnan(got[index])
                    value = "comes from memory that nothing wrote" if is_unset else f"is {got[index]:.9g}"
                    message = f"{output['name']}{list(index)} {value}, and should be {wanted[index]:.9g}"
                    yield Violation(of_kind, message, name=output["name"], elements=((position, first),))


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
        if len(dtypes := {dtype_of(a), dtype_of(b)}) > 1:
            message = f"one operation joins the {dtype_of(a)} {a} and the {dtype_of(b)} {b}"
            yield Violation("index-widths-mixed" if dtypes == {"int32", "int64"} else "types-mixed", message)
            return


def _mixed_bindings(snapshot: Snapshot, verifier: Verifier) -> Iterator[Violation]:
    """Yield the block axes that are bound to a value of another width, the last one first."""
    for realize in reversed(snapshot.statements("SBlockRealize")):
        for axis, value in reversed(list(zip(realize.block.iter_vars, realize.iter_values, strict=True))):
            if kind(value) != "IntImm" and dtype_of(value) != dtype_of(axis.var):
                binding = f"the {dtype_of(axis.var)} axis {axis.var} to the {dtype_of(value)} {value}"
                yield Violation("index-widths-mixed", f"{realize.block.name_hint} binds {binding}")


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
    only_if_idle: bool = False  # a pass that changed the program is taken to be at fault itself

    def explains(self, raiser: str, diagnosis: str) -> bool:
        """Whether what it finds accounts for an error of that step with that diagnosis."""
        is_of_step = self.rejected_by in (None, raiser) and raiser not in self.unless_in
        return is_of_step and self.diagnosis in (None, diagnosis) and not self.misleads


CHECKS = (
    Check(_undefined_variables),
    Check(_stray_annotations),
    Check(_mixed_operands),
    Check(_mixed_bindings, diagnosis="index-widths-mixed", unless_in=("read_at", "write_at")),
    Check(_foreign_calls, rejected_by="codegen"),
    Check(_differing_extents, rejected_by="s_tir.UnifyThreadBinding"),
    Check(_mixed_bindings, misleads="s_tir.ConvertBlocksToOpaque", is_of_schedule=True),
    Check(_undeclared_accesses, misleads="s_tir.InjectSoftwarePipeline"),
    Check(_partial_reductions, misleads=CROSS_THREAD_REDUCTION_PASS),
    Check(_uncovered_reads, misleads="s_tir.PlanAndUpdateBufferAllocationLocation", is_of_schedule=True),
    # From this pass on, each run of a thread has local buffers of its own.
    Check(_uncovered_reads, misleads=CROSS_THREAD_REDUCTION_PASS, is_of_schedule=True, only_if_idle=True),
)


def is_pipelined(statement: Node) -> bool:
    return kind(statement) == "For" and "software_pipeline_stage" in statement.annotations


@functools.lru_cache(maxsize=2)  # a search asks for the unscheduled function's beside each other one's
def _uncovered(function: Node) -> set[str]:
    """Return the blocks whose reads TVM cannot prove written under the loops shared with the writers."""
    try:
        state = s_tir.ScheduleState(function)
    except RuntimeError:  # loop_partition leaves variables with two definitions, which a new state refuses
        return set()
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
