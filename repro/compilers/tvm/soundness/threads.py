"""Rules for how loops are bound to blocks, threads and virtual threads."""

from collections.abc import Iterator

from repro.compilers.tvm.ir.nodes import kind, op_name, variables_in, walk
from repro.compilers.tvm.soundness.nest import OPAQUE, SPATIAL, VECTORIZED, LeafBlock, Loop, Program
from repro.model.soundness import BrokenRule


def extents_are_positive(program: Program) -> Iterator[BrokenRule]:
    """Check that no loop over a stage's axes has a negative extent. A hand-written loop may be empty."""
    for loop in (loop for stage in program.stages if len(stage.block.iter_vars) for loop in stage.loops):
        if loop.extent is not None and loop.extent < 0:
            yield BrokenRule(
                "a window must fit its input", f"the loop {loop.name} has the extent {loop.extent}"
            )


def an_axis_has_one_extent(program: Program) -> Iterator[BrokenRule]:
    for bound in program.kernels.values():
        first = {loop.axis: loop for loop in reversed(bound)}
        for loop in bound:
            if loop.extent is None:
                if not _is_known_at_launch(loop, program):
                    yield BrokenRule(
                        "a bound loop needs a constant extent", f"that of {loop.name} ({loop.axis}) varies"
                    )
            elif (extent := first[loop.axis].extent) not in (loop.extent, None):
                yield BrokenRule(
                    f"a kernel has one extent for {loop.axis}", f"it is both {extent} and {loop.extent}"
                )


def _is_known_at_launch(loop: Loop, program: Program) -> bool:
    """Whether its extent is made of the function's own sizes."""
    used = {hash(node) for node in variables_in(loop.node.extent)}
    return bool(used) and not used & program.definitions.keys()


def an_axis_is_bound_once(program: Program) -> Iterator[BrokenRule]:
    """Check that no stage uses two loops bound to one axis, of which only the diagonal would run."""
    for stage in program.stages:
        nest = [loop.axis for loop in stage.loops if loop.axis]
        if len(nest) == len(set(nest)):
            continue
        used = stage.reduction_loops.union(*(access.loops for access in stage.writes))
        axes = [loop.axis for loop in stage.loops if loop.axis and loop in used]
        for axis in dict.fromkeys(axis for axis in axes if axes.count(axis) > 1):
            yield BrokenRule(
                f"a stage may be spread over {axis} only once",
                f"{stage.name} depends on two loops bound to it, so part of its work never runs",
            )


def reductions_cross_only_threads(program: Program) -> Iterator[BrokenRule]:
    for stage in program.stages:
        for loop in (loop for loop in stage.loops if loop in stage.reduction_loops):
            if loop.on("blockIdx", "vthread") or int(loop.node.kind) == VECTORIZED:
                across = loop.axis or "vector lanes"
                yield BrokenRule(
                    "a reduction can be spread only over threadIdx", f"{stage.name} reduces over {across}"
                )
            elif loop.axis and loop in stage.loops_feeding(SPATIAL):
                yield BrokenRule(
                    f"a loop bound to {loop.axis} is either reduced or spatial",
                    f"in {stage.name} it is a fusion of both",
                )
            elif loop.axis and not _has_init(stage) and not _is_lowered(program):
                yield BrokenRule(
                    "a reduction across threads must keep its initial value",
                    f"decompose_reduction took it out of {stage.name}",
                )


def _has_init(stage: LeafBlock) -> bool:
    return any(each.block.init is not None for each in stage.realizes)


def _is_lowered(program: Program) -> bool:
    """Whether LowerCrossThreadReduction has run, which moves each initial value to a block of its own."""
    calls = (each.value for each, _ in walk(program.function.body) if kind(each) == "Evaluate")
    return any(op_name(call) == "tvm_thread_allreduce" for call in calls)


def vector_lanes_hold_no_threads(program: Program) -> Iterator[BrokenRule]:
    for stage in program.stages:
        vector = None
        for loop in stage.loops:
            if vector and loop.axis:
                yield BrokenRule("a vectorised loop cannot hold threads", f"{vector.name} holds {loop.axis}")
            if int(loop.node.kind) == VECTORIZED and loop.extent != 1:
                if vector:
                    yield BrokenRule("vectorised loops cannot nest", f"{vector.name} holds {loop.name}")
                vector = loop


def barriers_are_reached_by_all(program: Program) -> Iterator[BrokenRule]:
    shared = (uses for uses in program.buffers if uses.scope == "shared")
    for uses in shared:
        first, *others = uses.stages
        loops = [loop for loop in first.loops if all(loop in other.loops for other in others)]
        around_others = {hash(realize) for other in others for realize in other.realizes}
        guards = [each.predicate for each in first.realizes[:-1] if hash(each) in around_others]
        behind = program.loops_behind([*guards, *(loop.node.extent for loop in loops)])
        if others and any(loop.on("threadIdx") for loop in behind):
            yield BrokenRule(
                "all threads of a block must reach a shared stage together",
                f"{uses.name} is filled under a loop or a condition that differs from thread to thread",
            )


def rolling_buffers_roll_in_one_thread(program: Program) -> Iterator[BrokenRule]:
    if not any(step["op"] == "rolling_buffer" for step in program.steps):
        return
    for uses in (uses for uses in program.buffers if len(uses.stages) > 1):
        # TVM makes the rolling axis opaque in every block, and folds it only in the buffer that rolls.
        for write in uses.writes:
            folded = [start for start, _ in write.spans if kind(start) == "FloorMod"]
            stage = write.stage
            rolling = stage.loops_feeding(OPAQUE) & program.loops_behind(folded, through_bounds=False)
            if axes := [loop.axis for loop in stage.loops if loop.axis and loop in rolling]:
                yield BrokenRule(
                    "a rolling buffer reuses what the last iteration left",
                    f"{stage.name} rolls along {axes[0]}, whose iterations run at once",
                )
            elif rolling and uses.scope != "local":
                yield BrokenRule(
                    "only a local rolling buffer is surely safe", f"{uses.name} is not local", undecided=True
                )


RULES = (
    extents_are_positive,
    an_axis_has_one_extent,
    an_axis_is_bound_once,
    reductions_cross_only_threads,
    vector_lanes_hold_no_threads,
    barriers_are_reached_by_all,
    rolling_buffers_roll_in_one_thread,
)
