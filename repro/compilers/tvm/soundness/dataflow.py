"""Rules for which threads can see what a stage wrote.

Local memory belongs to a thread and shared memory to a block, and both end with their kernel. TVM puts
barriers around shared memory only, so within a kernel a thread can rely on no global write but its own.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from repro.compilers.tvm.soundness.elements import Array, affordable_lengths, span_of, touched
from repro.compilers.tvm.soundness.nest import VECTORIZED, Access, BufferUses, LeafBlock, Loop, Program
from repro.model.soundness import BrokenRule

_EVERY_AXIS = ("blockIdx", "threadIdx", "vthread")
_VIRTUAL = ("vthread",)
_PLAIN_SCOPES = ("global", "shared", "local")
# For each scope: the axes that a value cannot cross, and the rule in words.
_BOUNDARIES: dict[str, list[tuple[tuple[str, ...], str, str]]] = {
    "local": [(_EVERY_AXIS, "a local buffer belongs to one thread", "thread")],
    "global": [(_EVERY_AXIS, "nothing orders global memory within a kernel", "thread")],
    "shared": [
        (("blockIdx",), "a shared buffer belongs to one block", "block"),
        (_VIRTUAL, "TVM copies a shared buffer for each virtual thread", "virtual thread"),
    ],
}


def buffers_stay_in_their_kernel(program: Program) -> Iterator[BrokenRule]:
    for uses in program.buffers:
        if uses.scope == "global":
            continue
        rule = "a shared or local buffer lives as long as one kernel"
        if len({stage.kernel for stage in uses.stages}) > 1:
            yield BrokenRule(rule, f"{uses.name} is also used outside the kernel that fills it")
        for stage in (write.stage for write in uses.writes):
            host_loops = stage.loops[: stage.loops.index(stage.kernel)] if stage.kernel else ()
            if stage.reduction_loops.intersection(host_loops):
                yield BrokenRule(rule, f"{uses.name} accumulates over several launches")


def readers_see_their_writers(program: Program) -> Iterator[BrokenRule]:
    for uses in program.buffers:
        for write, read in _dependences(uses):
            for axes, rule, owner in _BOUNDARIES.get(uses.scope, []):
                if _crosses_threads(write, read, axes):
                    yield BrokenRule(
                        rule,
                        f"{read.stage.name} reads elements of {uses.name} "
                        f"that {write.stage.name} wrote in another {owner}",
                        undecided=axes == _VIRTUAL or _is_only_guarded(write, axes),
                    )


def consumers_are_moved_over_boxes(program: Program) -> Iterator[BrokenRule]:
    """Check that the region under a reverse_compute_at is a box, which TVM assumes when it rounds it up."""
    moved: set[LeafBlock] = set()  # at most the last stages of each kernel, one for each step
    for _ in program.steps_named("reverse_compute_at"):
        ends = (u for u in program.buffers if u.scope == "global" or moved & {r.stage for r in u.reads})
        moved |= {write.stage for uses in ends for write in uses.writes}
    for uses in program.buffers:
        for write, read in (pair for pair in _dependences(uses) if pair[1].stage in moved):
            common = [loop for loop in write.stage.shared_loops(read.stage) if loop in write.loops]
            apart = [loop for loop in common if not (uses.scope == "shared" and loop.on(*_EVERY_AXIS[1:]))]
            if apart and _reads_from_others(write, read, [], apart):
                yield BrokenRule(
                    "reverse_compute_at needs each iteration to produce a box",
                    f"{read.stage.name} reads elements of {uses.name} that another iteration produces",
                    undecided=True,
                )


def an_accumulator_has_one_owner(program: Program) -> Iterator[BrokenRule]:
    """Check that one thread updates each element. Several may only store the same value in it."""
    for uses in program.buffers:
        if uses.scope not in ("global", "shared"):
            continue
        for kernel in program.kernels:
            # A reduction across threads adds up in registers, and stores only its result.
            writes = [w for w in uses.writes if w.stage.kernel is kernel]
            writes = [w for w in writes if not w.stage.reduces_across_threads]
            if uses.scope == "shared" or len(writes) == 1:
                writes = [write for write in writes if write.stage.accumulates]
            if writes and _is_contended(uses, writes, program.kernels[kernel]):
                yield BrokenRule(
                    f"only one thread may update an element of a {uses.scope} buffer",
                    f"several run {writes[-1].stage.name} on the same element of {uses.name}",
                )


def sums_are_read_when_complete(program: Program) -> Iterator[BrokenRule]:
    for uses in program.buffers:
        for write, read in _dependences(uses):
            # cache_inplace takes a partial sum out of a buffer, and puts it back.
            homes = {hash(source.buffer) for each in uses.writes for source in each.stage.reads}
            is_update = any(hash(own.buffer) in (hash(uses.buffer), *homes) for own in read.stage.writes)
            if not is_update and write.stage.reduction_loops.intersection(read.stage.loops):
                yield BrokenRule(
                    "a sum should be read only when it is complete",
                    f"{read.stage.name} runs inside a reduction loop of {write.stage.name}",
                    undecided=True,
                )


def special_scopes_have_their_intrinsics(program: Program) -> Iterator[BrokenRule]:
    for uses in program.buffers:
        for stage in uses.stages if uses.scope not in _PLAIN_SCOPES else ():
            if not stage.block.match_buffers and not _is_copied_by_tvm(stage):
                yield BrokenRule(
                    "a special memory scope needs its tensor intrinsics",
                    f"{stage.name} uses {uses.buffer.scope()} as plain memory",
                    undecided=True,
                )
            elif stage.kernel and not any(map(_is_copied_by_tvm, program.stages)):
                lanes = {loop.extent for loop in program.kernels[stage.kernel] if loop.axis == "threadIdx.x"}
                if lanes != {32}:
                    yield BrokenRule(
                        "a tensor intrinsic needs a whole warp", "threadIdx.x is not 32 wide", undecided=True
                    )


def _is_copied_by_tvm(stage: LeafBlock) -> bool:
    return any("auto_copy" in realize.block.annotations for realize in stage.realizes)


def _dependences(uses: BufferUses) -> Iterator[tuple[Access, Access]]:
    """Yield each write with each later stage's read in the same kernel."""
    for write in uses.writes:
        order = write.stage.program.stages.index
        for read in uses.reads:
            same_kernel = write.stage.kernel is not None and write.stage.kernel is read.stage.kernel
            if same_kernel and order(write.stage) < order(read.stage):
                yield write, read


def _is_only_guarded(write: Access, axes: tuple[str, ...]) -> bool:
    """Whether a loop on these axes reaches the write only through a guard, as after splitting a unit axis."""
    indexing = write.stage.program.loops_behind(start for start, _ in write.spans)
    return any(loop.on(*axes) for loop in write.loops - indexing - write.stage.reduction_loops)


def _crosses_threads(write: Access, read: Access, axes: tuple[str, ...]) -> bool:
    """Whether the read needs an element that was written at another position along these thread axes."""
    writer, reader = write.stage, read.stage
    # Every thread that takes part in a reduction gets its result, if that is local.
    alike = writer.reduction_loops if write.buffer.scope() == "local" else set()
    owners = [loop for loop in writer.loops if loop.on(*axes) and loop in write.loops and loop not in alike]
    # Under loops that both follow, it is TVM that works out the region that the reader needs.
    followed = reader.reduction_loops.union(*(own.loops for own in reader.writes))
    if followed.issuperset(owners):
        return False
    moments = [loop for loop in writer.shared_loops(reader) if not loop.axis and loop in write.loops]
    return _reads_from_others(write, read, moments, owners)


def _reads_from_others(write: Access, read: Access, moments: list[Loop], owners: list[Loop]) -> bool:
    """Whether some iteration of the `owners` loops reads an element that only other iterations wrote."""
    common = write.stage.shared_loops(read.stage)
    lengths = affordable_lengths([write, read], [loop for loop in common if not loop.on(*_EVERY_AXIS[1:])])
    written, writers = touched(write, moments, owners, lengths)
    wanted, readers = touched(read, moments, owners, lengths)
    count = _count(owners)
    own = np.isin(wanted * count + readers, written * count + writers)
    return bool(np.isin(wanted[~own], written).any())


def _is_contended(uses: BufferUses, writes: list[Access], bound: list[Loop]) -> bool:
    """Whether two threads write one element with no barrier or launch boundary between them."""
    axes = _EVERY_AXIS if uses.scope == "global" else _EVERY_AXIS[1:]
    stage = writes[0].stage
    common = [loop for loop in stage.loops if all(loop in other.loops for other in uses.stages)]
    owners = list({loop.axis: loop for loop in bound if loop.on(*axes) and loop.extent != 1}.values())
    if uses.scope == "global":
        owners += [loop for loop in common if int(loop.node.kind) == VECTORIZED and loop.extent != 1]
    alone = sum(other.kernel is stage.kernel for other in uses.stages) == 1
    if alone and {loop.axis for loop in owners} <= {loop.axis for loop in writes[0].loops}:
        return False  # `bind` checked that its iterations are distinct
    moments = [loop for loop in common if loop in writes[0].loops and not loop.on(*axes)]
    # A barrier, or the end of a launch, lies between the moments.
    host_loops = stage.loops[: stage.loops.index(bound[0])]
    moments = [loop for loop in moments if uses.scope == "shared" or loop in host_loops]
    lengths = affordable_lengths(writes, [loop for loop in stage.loops if not loop.on("threadIdx")])
    touches = [touched(write, moments, owners, lengths) for write in writes]
    elements, threads = (np.concatenate(part) for part in zip(*touches, strict=True))
    return _distinct(elements * _count(owners) + threads) > _distinct(elements)


def _count(loops: Sequence[Loop]) -> int:
    return math.prod(map(span_of, loops))


def _distinct(numbers: Array) -> int:
    return len(np.unique(numbers))


RULES = (
    buffers_stay_in_their_kernel,
    readers_see_their_writers,
    consumers_are_moved_over_boxes,
    an_accumulator_has_one_owner,
    sums_are_read_when_complete,
    special_scopes_have_their_intrinsics,
)
