"""A light model of a schedule's blocks and loops: enough to choose steps that TVM accepts."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from generators.builder import Builder
from repro.model.stages import stages
from repro.model.workloads import BatchMatmul, Named

T = TypeVar("T")
Extent = int | None  # None where only TVM knows it, as after compute_at
_PADDING_STAGES = ("pad_temp", "PaddedInput", "data_pad")


class Dynamic(int):
    """An extent that is symbolic to TVM, with its value at run time. It can be bound only to blockIdx."""


@dataclass(eq=False)
class Loop:
    handle: str
    extent: Extent
    reduces: bool = False
    kind: str = "serial"  # or "unroll", "vectorize", "parallel" or a thread axis
    annotated: bool = False
    fused: bool = False
    uneven: bool = False  # its extent may differ from thread to thread
    ragged: bool = False  # with the loops inside it, it may cover a region that is not rectangular

    @property
    def is_plain(self) -> bool:
        return self.kind == "serial" and not self.annotated

    @property
    def can_be_pipelined(self) -> bool:
        return self.is_plain and self.extent != 1

    @property
    def is_bound(self) -> bool:
        return self.kind.startswith(("blockIdx", "threadIdx", "vthread"))


@dataclass(eq=False)
class Buffer:
    shape: list[Extent]
    scope: str = "global"
    writer: "Block | None" = None  # None for an input

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def is_shared(self) -> bool:
        return self.scope.startswith("shared")


@dataclass(eq=False)
class Block:
    name: str
    spatial: list[Extent]
    reduction: list[Extent]
    reads: list[Buffer]  # by read buffer index
    output: Buffer
    handle: str | None = None
    loops: list[Loop] = field(default_factory=list)  # from the outermost in; empty until it is placed
    threads: dict[str, int] = field(default_factory=dict)  # the threadIdx extents, shared by a kernel
    pads: bool = False
    nested: bool = False  # it holds loops and blocks that are not modelled, so most moves skip it
    decomposed: bool = False
    double_buffered: bool = False
    adds_partials: bool = False  # it sums rfactor's partial results; its reduction axis comes first
    starts_from_bias: bool = False  # TVM reduces across threads only from the reducer's own initial value
    reindexed: bool = False  # its buffer is no longer indexed by its own axes

    def __post_init__(self) -> None:
        self.output.writer = self.output.writer or self

    @property
    def reduces(self) -> bool:
        return bool(self.reduction) or self.nested

    @property
    def has_terms(self) -> bool:
        """Whether it reduces over more than one element. TVM folds the other reductions away."""
        return any(extent != 1 for extent in self.reduction)

    @property
    def can_reduce_across_threads(self) -> bool:
        return self.has_terms and not (self.nested or self.starts_from_bias)

    @property
    def has_virtual_threads(self) -> bool:
        return any(loop.kind.startswith("vthread") for loop in self.loops)

    @property
    def kernel_loops(self) -> list[Loop]:
        first = next((i for i, loop in enumerate(self.loops) if loop.is_bound), len(self.loops))
        return self.loops[first:]

    @property
    def reduces_across_threads(self) -> bool:
        return bool(self.reduction) and any(loop.reduces and loop.is_bound for loop in self.loops)


class Nest:
    """A schedule under construction: its steps so far, and a model of the blocks and loops that they give."""

    def __init__(self, workload: Named, features: frozenset[str], generator: random.Random) -> None:
        self.workload, self.features, self.random = workload, features, generator
        self.builder = Builder()
        self.pass_options: set[str] = set()
        self.blocks: list[Block] = []  # in program order
        names = zip(("data", "weight", "bias"), workload.input_shapes, strict=False)
        buffers = {name: Buffer([*shape]) for name, shape in names}
        buffers.setdefault("weight", buffers["data"])
        if getattr(workload, "dynamic_batch", False):
            for name in ("data", "weight") if isinstance(workload, BatchMatmul) else ("data",):
                buffers[name].shape[0] = Dynamic(workload.input_shapes[0][0])
        for stage in stages(workload):
            reads = [buffers[name] for name in stage.reads]
            spatial: list[Extent] = [*stage.spatial]
            if reads and isinstance(reads[0].shape[0], Dynamic):
                spatial[0] = reads[0].shape[0]
            buffers[stage.name] = Buffer([*spatial])
            block = Block(stage.name, spatial, [*stage.reduction], reads, buffers[stage.name])
            block.nested = stage.nested
            block.pads = stage.name in _PADDING_STAGES and any(getattr(workload, "padding", ()))
            self.blocks.append(block)

    def chance(self, share: float, feature: str | None = None) -> bool:
        """Return True with probability `share`, but never if `feature` is given and not enabled."""
        return (feature is None or feature in self.features) and self.random.random() < share

    def any_of(self, options: Iterable[T]) -> T | None:
        listed = list(options)
        return self.random.choice(listed) if listed else None

    def handle(self, block: Block) -> str:
        block.handle = block.handle or self.builder.block(block.name)
        return block.handle

    def apply(self, op: str, block: Block, *out: str, **args: Any) -> list[str]:
        return self.builder.add(op, *out, block=self.handle(block), **args)

    def annotate(self, target: Block | Loop, key: str, value: Any) -> None:
        handle = self.handle(target) if isinstance(target, Block) else target.handle
        self.builder.add("annotate", block_or_loop=handle, ann_key=key, ann_val=value)
        if isinstance(target, Loop):
            target.annotated = True

    def consumers(self, buffer: Buffer) -> list[Block]:
        return [block for block in self.blocks if buffer in block.reads]

    def under(self, loop: Loop) -> list[Block]:
        return [block for block in self.blocks if loop in block.loops]

    def own_loops(self, block: Block) -> list[Loop]:
        return [loop for loop in block.loops if len(self.under(loop)) == 1]

    def kernel_loops(self) -> list[Loop]:
        return list(dict.fromkeys(loop for block in self.blocks for loop in block.kernel_loops))

    def add_initialiser(self, block: Block, handle: str, loop: Loop) -> Block:
        """Record a new block before `loop` that initialises the output of `block`, and return it."""
        outer = block.loops[: block.loops.index(loop)]
        first = Block(handle, [None] * len(block.spatial), [], [], block.output, handle, outer, block.threads)
        first.decomposed = block.decomposed = True
        self.blocks.insert(self.blocks.index(self.under(loop)[0]), first)
        return first

    def look_up_loops(self, block: Block) -> list[Loop]:
        """Get the block's innermost loops from TVM, one for each axis, and add them to the model."""
        extents = [*block.spatial, *block.reduction]
        stem = self.handle(block)
        names = self.builder.loops(stem, *(f"{stem}_{i}" for i in range(len(extents))))
        loops = [Loop(name, extents[i], i >= len(block.spatial)) for i, name in enumerate(names)]
        if block.adds_partials and block.loops:
            loops = [Loop(name, extents[i - 1], i == 0) for i, name in enumerate(names)]
        block.loops = [*block.loops, *loops]
        return loops

    def split(self, loop: Loop, inner: Sequence[int]) -> list[Loop]:
        if not inner:
            return [loop]
        outer = None if loop.extent is None else math.ceil(loop.extent / math.prod(inner))
        if outer and isinstance(loop.extent, Dynamic):
            outer = Dynamic(outer)
        names = self.builder.split(loop.handle, [None, *inner])
        parts = [
            Loop(name, extent, loop.reduces) for name, extent in zip(names, [outer, *inner], strict=True)
        ]
        for part in parts:
            part.ragged = (loop.fused or loop.ragged) and not loop.reduces
            part.uneven = loop.uneven
        self._replace([loop], parts)
        return parts

    def fuse(self, loops: Sequence[Loop]) -> Loop:
        if len(loops) == 1:
            return loops[0]
        extents = [loop.extent for loop in loops if loop.extent is not None]
        name = self.builder.fuse([loop.handle for loop in loops], f"{loops[0].handle}f")
        fused = Loop(name, math.prod(extents) if len(extents) == len(loops) else None, loops[0].reduces)
        if fused.extent and any(isinstance(extent, Dynamic) for extent in extents):
            fused.extent = Dynamic(fused.extent)
        fused.fused, fused.ragged = True, any(loop.ragged for loop in loops)
        fused.uneven = any(loop.uneven for loop in loops)
        self._replace(loops, [fused])
        for block in self.under(fused):
            block.pads = False  # decompose_padding needs one loop for each axis
        return fused

    def reorder(self, loops: Sequence[Loop]) -> None:
        """Put adjacent loops in the given order."""
        current = [loop for loop in self.under(loops[0])[0].loops if loop in loops]
        if moved := [loop for loop, was in zip(loops, current, strict=True) if loop is not was]:
            self.builder.reorder(*(loop.handle for loop in moved))
            self._replace(current, loops)

    def bind(self, loop: Loop, axis: str) -> None:
        self.builder.bind(loop.handle, axis)
        loop.kind = axis

    def set_kind(self, loop: Loop, primitive: Literal["unroll", "vectorize", "parallel"]) -> None:
        self.builder.add(primitive, loop=loop.handle)
        loop.kind = primitive

    def factor(self, extent: Extent, most: int = 8) -> int:
        """Choose a split factor: a divisor of a known extent, unless the feature `imperfect` is on."""
        if extent is None or self.chance(0.4, "imperfect"):
            return self.random.choice([f for f in (2, 2, 3, 4, 4, 5, 8) if f <= most] or [1])
        divisors = [d for d in range(2, min(extent, most) + 1) if extent % d == 0]
        return self.random.choice(divisors or [1])

    def _replace(self, old: Sequence[Loop], new: Sequence[Loop]) -> None:
        for block in self.under(old[0]):
            at = block.loops.index(old[0])
            block.loops = [*block.loops[:at], *new, *block.loops[at + len(old) :]]


Move = Callable[[Nest], None]
