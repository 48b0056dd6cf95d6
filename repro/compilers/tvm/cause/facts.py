"""Finding which facts hold of a miscompilation, from the program on both sides of its culprit."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from repro.compilers.tvm.cause.snapshots import Snapshot
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    REDUCTION_AXIS,
    Node,
    dtype_of,
    is_one,
    kind,
    launched_axis,
    loaded_buffer,
    loads_in,
    op_name,
    operands,
    subexpressions,
    variables_in,
    walk,
)
from repro.model.cause import ViolationKind
from repro.model.facts import Fact, calls

_VECTORIZED = 2  # ForKind
_DIVISIONS = ("FloorDiv", "FloorMod", "Div", "Mod")
_CHOICES = ("if_then_else", "Select")
_PRINTED = {Fact.VECTOR, Fact.SHARED, Fact.DYNAMIC_SHARED, Fact.FRAGMENT, Fact.CONDITIONAL_LOAD}
_BY_PREFIX = {
    "annotation": {
        "software_pipeline": Fact.PIPELINE,
        "software_pipeline_async": Fact.ASYNC,
        "async": Fact.ASYNC,
    },
    "scope": {"shared": Fact.SHARED, "shared.dyn": Fact.DYNAMIC_SHARED, "wmma": Fact.FRAGMENT},
    "call": {"tvm_thread_allreduce": Fact.CROSS_THREAD_REDUCTION, "tvm_mma_sync": Fact.FRAGMENT},
    "index": dict.fromkeys(_DIVISIONS, Fact.DIVIDED_INDEX)
    | dict.fromkeys(LOADS, Fact.LOADED_INDEX)
    | {"Sub": Fact.SUBTRACTED_INDEX, "Ramp": Fact.VECTOR},
    "dtype": dict.fromkeys(("int8", "uint8", "int16", "uint16"), Fact.NARROW_INTEGERS)
    | dict.fromkeys(("float16", "bfloat16"), Fact.FLOAT16)
    | {"float8": Fact.FLOAT8, "float64": Fact.FLOAT64, "bool": Fact.BOOLEANS},
}


def facts_of_step(
    given: Snapshot, left: Snapshot | None, violations: Mapping[ViolationKind, Violation]
) -> tuple[str, ...]:
    """Return the facts of a primitive or pass. `left` is None if the step did not end."""
    before = _Contents(given)
    kept = () if left is None else _kept(before, _Contents(left))
    return _phrases([*before.constructs, *kept, *_of_the_failure(violations)])


def facts_of_codegen(scheduled: Snapshot, lowered: Snapshot) -> tuple[str, ...]:
    """Return the facts of a code generator, to which types and intrinsics matter, and loops do not."""
    given = _Contents(scheduled)
    printed = given.constructs & _PRINTED
    stores = lowered.statements("BufferStore")  # a pass can make vectors that the schedule did not ask for
    vectors = [store.indices[-1] for store in stores if store.indices and kind(store.indices[-1]) == "Ramp"]
    if vectors:
        printed.add(Fact.VECTOR)
    if any(_known_factor(index.base) % int(index.lanes) for index in vectors):
        printed.add(Fact.UNALIGNED_VECTOR)
    types = (fact for dtype in given.dtypes for fact in _named("dtype", dtype))
    return _phrases([*printed, *types, *map(calls, given.intrinsics)])


def _phrases(facts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, facts))))


def _named(what: str, name: str) -> Iterator[Fact]:
    return (fact for prefix, fact in _BY_PREFIX[what].items() if name.startswith(prefix))


def _kept(before: "_Contents", after: "_Contents") -> Iterator[Fact]:
    holds = {
        Fact.KEEPS_ARITHMETIC: before.arithmetic == after.arithmetic,
        Fact.KEEPS_SIZES: all(it <= after.sizes.get(name, it) for name, it in before.sizes.items()),
        Fact.KEEPS_BARRIERS: before.counts["barriers"] <= after.counts["barriers"],
        Fact.KEEPS_STORES: before.counts["stores"] <= after.counts["stores"],
        Fact.MAKES_VARIABLE_EXTENT: before.counts["variable extents"] < after.counts["variable extents"],
    }
    return filter(holds.__getitem__, holds)


def _of_the_failure(violations: Mapping[ViolationKind, Violation]) -> Iterator[Fact]:
    if not violations or "undefined-variable" in violations:  # such a program is not run
        return
    yield Fact.OVERRUNS if violations.keys() & {"write-outside", "read-outside"} else Fact.IN_BOUNDS
    if "unset-output" in violations:
        yield Fact.UNWRITTEN
    if "wrong-output" not in violations:
        yield Fact.OUTPUTS_RIGHT
    if race := violations.get("shared-race"):
        earlier, later = race.sites
        if earlier.writes and later.writes:
            yield Fact.WRITES_RACE
        else:
            yield Fact.RACE_AT_ONE_INDEX if str(earlier) == str(later) else Fact.RACE_AT_TWO_INDICES


def _variables(expressions: Iterable[Node]) -> set[int]:
    return {hash(variable) for each in expressions for variable in variables_in(each)}


def _size_of(buffer: Node) -> int:
    """Return the number of elements, which flattening keeps. Each extent that is no constant counts as 1."""
    return math.prod(int(extent) for extent in buffer.shape if kind(extent) == "IntImm")


def _known_factor(index: Node) -> int:
    """Return a number that divides the index whatever its variables are."""
    match kind(index):
        case "IntImm":
            return int(index)
        case "Mul":
            return _known_factor(index.a) * _known_factor(index.b)
        case "Add" | "Sub" | "FloorMod":
            return math.gcd(_known_factor(index.a), _known_factor(index.b))
    return 1


class _Contents:
    """What a program is made of. `arithmetic` has the operators and constants that act on its data."""

    def __init__(self, program: Snapshot) -> None:
        self.constructs: set[Fact] = set()
        self.arithmetic: set[str] = set()
        self.intrinsics: set[str] = set()
        self.dtypes: set[str] = set()
        self.sizes: defaultdict[str, set[int]] = defaultdict(set)  # a cache may take its source's name
        self.counts: Counter[str] = Counter()
        for function in program.functions:
            for statement, around in walk(function.body):
                self._statement(statement, around)

    def _note(self, fact: Fact, holds: object = True) -> None:
        if holds:
            self.constructs.add(fact)

    def _statement(self, statement: Node, around: tuple[Node, ...]) -> None:
        self._note(Fact.VIRTUAL_THREAD, str(launched_axis(statement)).startswith("vthread"))
        match kind(statement):
            case "For":
                self._note(Fact.VECTOR, int(statement.kind) == _VECTORIZED)
                self.counts["variable extents"] += kind(statement.extent) != "IntImm"
                self._note(Fact.VARIABLE_EXTENT, self.counts["variable extents"])
                for key in statement.annotations:
                    self.constructs.update(_named("annotation", str(key)))
            case "AttrStmt":
                self.constructs.update(_named("annotation", str(statement.attr_key)))
            case "SBlockRealize":
                self._block(statement, around)
            case "AllocBuffer":
                self._allocation(statement.buffer)
            case "IfThenElse":
                self._note(Fact.GUARD)
            case "BufferStore":
                self.counts["stores"] += 1
                self._access(statement.buffer, statement.indices)
                self._value(statement.value)
            case "Evaluate" | "Bind":
                self._value(statement.value)

    def _block(self, realize: Node, around: tuple[Node, ...]) -> None:
        block = realize.block
        bindings = zip(block.iter_vars, realize.iter_values, strict=True)
        reduced = [value for axis, value in bindings if axis.iter_type == REDUCTION_AXIS]
        loops = [each for each in around if kind(each) == "For"]
        threads = {hash(loop.loop_var) for loop in loops if "threadIdx" in str(launched_axis(loop))}
        repeating = {hash(loop.loop_var) for loop in loops if not is_one(loop.extent)}
        self._note(Fact.CROSS_THREAD_REDUCTION, threads & _variables(reduced))
        self._note(Fact.RECOMPUTATION, reduced and repeating - _variables(realize.iter_values))
        self._note(Fact.REDUCTION, reduced)
        self._note(Fact.INIT_ALONE, block.init is not None and not reduced)
        init = () if block.init is None else walk(block.init)
        initial = (statement.value for statement, _ in init if kind(statement) == "BufferStore")
        self._note(Fact.INIT_READS, any(True for value in initial for _ in loads_in(value)))
        self._note(Fact.IF_AROUND_BLOCK, any(kind(each) == "IfThenElse" for each in around))
        self._note(Fact.GUARD, not is_one(realize.predicate))
        for value in realize.iter_values:
            self._index(value)
        for buffer in block.alloc_buffers:
            self._allocation(buffer)

    def _allocation(self, buffer: Node) -> None:
        self.sizes[str(buffer.name)].add(_size_of(buffer))
        self.constructs.update(_named("scope", buffer.scope()))

    def _access(self, buffer: Node, indices: Iterable[Node]) -> None:
        self.dtypes.add(dtype_of(buffer))
        for index in indices:
            self._index(index)

    def _index(self, index: Node) -> None:
        for node in subexpressions(index):
            self.constructs.update(_named("index", kind(node)))
            if kind(node) in _DIVISIONS:
                self._note(Fact.NESTED_DIVISION, "FloorMod" in map(kind, subexpressions(node.a)))
            self._note(Fact.STRIDED_VECTOR, kind(node) == "Ramp" and not is_one(node.stride))

    def _value(self, node: Node, is_conditional: bool = False) -> bool:
        """Note what the expression is made of. Return whether it is data, and not a function of indices."""
        name = op_name(node) or kind(node)
        if name in LOADS:
            self._note(Fact.CONDITIONAL_LOAD, is_conditional)
            self._access(loaded_buffer(node), node.indices)
            return True
        if name == "FloatImm":
            self.arithmetic.add(repr(node.value))
            return True
        self.counts["barriers"] += name == "tvm_storage_sync"
        self.constructs.update(_named("call", name))
        parts = [self._value(each, is_conditional or name in _CHOICES) for each in operands(node)]
        is_data = any(parts)
        if is_data and name not in (*_CHOICES, "Broadcast"):
            self.dtypes.add(dtype_of(node))
            self.arithmetic.add(name)
            self.intrinsics.update([name] if kind(node) == "Call" else [])
        return is_data
