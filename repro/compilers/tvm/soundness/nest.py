"""A scheduled function as leaf blocks under loops, which is all that the rules look at."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from repro.compilers.tvm.ir.constants import Number, Unsupported, value_of
from repro.compilers.tvm.ir.nodes import (
    VARIABLES,
    Node,
    children,
    kind,
    loads_in,
    operands,
    region_buffer,
    thread_axis,
)
from repro.compilers.tvm.lowering.functions import bound_variables

SERIAL, PARALLEL, VECTORIZED, UNROLLED = range(4)  # TVM's ForKind
SPATIAL, REDUCE, OPAQUE = 0, 2, 4  # TVM's IterVarType


class Undecidable(Exception):
    """The schedule holds something that a rule cannot analyse."""


@dataclass(eq=False)
class Loop:
    node: Node
    axis: str | None
    extent: int | None  # None where it is not a constant

    @property
    def name(self) -> str:
        return str(self.node.loop_var.name)

    def on(self, *prefixes: str) -> bool:
        return self.axis is not None and self.axis.startswith(prefixes)


@dataclass(eq=False)
class Access:
    stage: "LeafBlock"
    buffer: Node
    spans: list[tuple[Node, Node | None]]  # the start and extent along each axis; None for one element

    @cached_property
    def loops(self) -> set[Loop]:
        """The loops that decide which elements it touches."""
        bounds = [bound for span in self.spans for bound in span if bound is not None]
        return self.stage.program.loops_behind([*bounds, *self.stage.predicates])


@dataclass(eq=False)
class LeafBlock:
    """A block with no block inside it. The rules call it a stage."""

    program: "Program"
    block: Node
    loops: tuple[Loop, ...]
    realizes: tuple[Node, ...]  # of the blocks around it, and last its own

    @cached_property
    def name(self) -> str:
        return str(self.block.name_hint)

    @cached_property
    def kernel(self) -> Loop | None:
        """The outermost bound loop around it, of which TVM makes a kernel."""
        return next((loop for loop in self.loops if loop.axis), None)

    @cached_property
    def predicates(self) -> list[Node]:
        return [realize.predicate for realize in self.realizes]

    @cached_property
    def reads(self) -> list[Access]:
        if self._is_partitioned:
            return [self._element(region_buffer(it), it.indices) for it in loads_in(self.block.body.value)]
        return list(map(self._region, self.block.reads))

    @cached_property
    def writes(self) -> list[Access]:
        if self._is_partitioned:
            return [self._element(self.block.body.buffer, self.block.body.indices)]
        return list(map(self._region, self.block.writes))

    @cached_property
    def accumulates(self) -> bool:
        return any(int(variable.iter_type) == REDUCE for variable in self.block.iter_vars)

    @cached_property
    def reduction_loops(self) -> set[Loop]:
        return self.loops_feeding(REDUCE)

    @cached_property
    def reduces_across_threads(self) -> bool:
        return any(loop.on("threadIdx") for loop in self.reduction_loops)

    def loops_feeding(self, iter_type: int) -> set[Loop]:
        variables = [v.var for v in self.block.iter_vars if int(v.iter_type) == iter_type]
        return self.program.loops_behind(variables, through_bounds=False)

    def shared_loops(self, other: "LeafBlock") -> list[Loop]:
        return [loop for loop in self.loops if loop in other.loops]

    @cached_property
    def _is_partitioned(self) -> bool:
        """Whether it comes from loop_partition, which leaves wrong regions, so that its body must be read."""
        around = (str(realize.block.name_hint) for realize in self.realizes[:-1])
        return kind(self.block.body) == "BufferStore" and any("_partition" in name for name in around)

    def _region(self, region: Node) -> Access:
        return Access(self, region_buffer(region), [(span.min, span.extent) for span in region.region])

    def _element(self, buffer: Node, indices: list[Node]) -> Access:
        return Access(self, buffer, [(index, None) for index in indices])


@dataclass
class BufferUses:
    """All reads and writes of one buffer."""

    buffer: Node
    reads: list[Access] = field(default_factory=list)
    writes: list[Access] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.buffer.name)

    @cached_property
    def scope(self) -> str:
        """Its memory scope without a suffix: shared.dyn counts as shared, and wmma.accumulator as wmma."""
        return str(self.buffer.scope()).partition(".")[0]

    @property
    def stages(self) -> list[LeafBlock]:
        return list(dict.fromkeys(access.stage for access in (*self.writes, *self.reads)))


class Program:
    """The loops, stages and buffers of a scheduled function, with the steps that produced it."""

    def __init__(
        self,
        function: Node,
        steps: list[dict[str, Any]],
        unscheduled: Node,
        sizes: Mapping[str, Number] | None = None,
    ) -> None:
        self.function, self.steps, self.unscheduled = function, steps, unscheduled
        self.stages: list[LeafBlock] = []
        self.loops: list[Loop] = []
        self.kernels: dict[Loop, list[Loop]] = {}  # the bound loops of each
        # TVM's variables hash by identity, and `==` on them builds an expression.
        self.definitions: dict[int, Loop | Node] = {}
        self._behind: dict[tuple[int, bool], set[Loop]] = {}
        bound = bound_variables(function, sizes) if sizes else ()
        self.sizes = {hash(variable): value for variable, value in bound}
        self._read(function.body, (), ())

    @cached_property
    def buffers(self) -> list[BufferUses]:
        uses: dict[int, BufferUses] = {}
        for stage in self.stages:
            for access in stage.writes:
                uses.setdefault(hash(access.buffer), BufferUses(access.buffer)).writes.append(access)
            for access in stage.reads:
                uses.setdefault(hash(access.buffer), BufferUses(access.buffer)).reads.append(access)
        return list(uses.values())

    def steps_named(self, op: str) -> Iterator[dict[str, Any]]:
        """Yield the arguments of each use of a primitive."""
        return (step.get("args", {}) for step in self.steps if step["op"] == op)

    def loops_behind(self, expressions: Iterable[Node], through_bounds: bool = True) -> set[Loop]:
        """Return the non-unit loops that the expressions use and, with `through_bounds`, their bounds use."""
        found: set[Loop] = set()
        for expression in expressions:
            if kind(expression) in VARIABLES:
                found |= self._behind.get((hash(expression), through_bounds), set())
            else:
                found |= self.loops_behind(operands(expression), through_bounds)
        return found

    def _read(self, statement: Node, loops: tuple[Loop, ...], realizes: tuple[Node, ...]) -> None:
        name, known = kind(statement), len(self.stages)
        if name == "For":
            loops = (*loops, self._add_loop(statement, loops))
        elif name == "SBlockRealize":
            realizes = (*realizes, statement)
            for variable, value in zip(statement.block.iter_vars, statement.iter_values, strict=True):
                key = hash(variable.var)
                self.definitions[key] = value
                for through_bounds in (False, True):
                    self._behind[key, through_bounds] = self.loops_behind([value], through_bounds)
        for child in children(statement):
            self._read(child, loops, realizes)
        if name == "SBlock" and len(self.stages) == known:
            self.stages.append(LeafBlock(self, statement, loops, realizes))

    def _add_loop(self, statement: Node, outer: tuple[Loop, ...]) -> Loop:
        extent = int(statement.extent) if kind(statement.extent) == "IntImm" else None
        if self.sizes:
            with suppress(KeyError, Unsupported):
                extent = int(value_of(statement.extent, lambda variable: self.sizes[hash(variable)]))
        loop = Loop(statement, thread_axis(statement), extent)
        self.loops.append(loop)
        self.definitions[hash(statement.loop_var)] = loop
        bounds = self.loops_behind([statement.min, statement.extent])
        itself = set() if extent == 1 else {loop}
        self._behind[hash(statement.loop_var), False] = itself
        self._behind[hash(statement.loop_var), True] = itself | bounds
        if loop.axis:
            self.kernels.setdefault(next((o for o in outer if o.axis), loop), []).append(loop)
        return loop
