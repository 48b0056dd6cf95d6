"""Flaws that do no harm until a later pass relies on what they got wrong. That pass is not the culprit."""

from collections.abc import Iterator, Sequence

from tvm import s_tir
from tvm.tirx.analysis import undefined_vars

from repro.compilers.tvm.cause.search import since
from repro.compilers.tvm.cause.snapshots import CROSS_THREAD_REDUCTION_PASS, Snapshot
from repro.compilers.tvm.evaluator.machine import Violation
from repro.compilers.tvm.ir.nodes import REDUCTION_AXIS, Node, kind, walk


def latent_flaw(earlier: Sequence[Snapshot], harming: Snapshot) -> tuple[Snapshot, Violation] | None:
    """The step that made a flaw which `harming` was handed and relies on, and that flaw."""
    if harming.name == "s_tir.PlanAndUpdateBufferAllocationLocation":
        return _lost_cover([each for each in earlier if each.kind != "pass"])
    find = {
        "s_tir.InjectSoftwarePipeline": _undeclared_access,
        CROSS_THREAD_REDUCTION_PASS: _cut_reduction,
    }.get(harming.name)
    if find is None or not any(find(earlier[-1].function)):
        return None
    maker = since(earlier, lambda snapshot: any(find(snapshot.function)))
    return maker, next(find(maker.function))


def _lost_cover(scheduling: Sequence[Snapshot]) -> tuple[Snapshot, Violation] | None:
    """A buffer is allocated anew in each turn of the loop around its uses, which must write all it reads."""
    # What TVM could not prove of the unscheduled function is no primitive's doing.
    if not (lost := _uncovered(scheduling[-1].function) - _uncovered(scheduling[0].function)):
        return None
    reader = min(lost)
    maker = since(scheduling, lambda snapshot: reader in _uncovered(snapshot.function))
    return maker, Violation("wrong-output", f"{reader} reads elements that another turn of its loop writes")


def _uncovered(function: Node) -> set[str]:
    """The blocks whose reads TVM cannot prove to be written under the loops shared with the writers."""
    state = s_tir.ScheduleState(function)
    blocks = (block for block, _ in walk(function.body) if kind(block) == "SBlock")
    return {
        str(block.name_hint)
        for block in blocks
        if not state._get_cached_flags(state.get_sref(block)).region_cover
    }


def _undeclared_access(function: Node) -> Iterator[Violation]:
    """A pipeline orders and versions its stages by the regions that their blocks declare."""
    for block, ancestors in _silent_blocks(function):
        if any(kind(each) == "For" and "software_pipeline_stage" in each.annotations for each in ancestors):
            words = f"{block.name_hint} declares no reads or writes, and is a stage of a software pipeline"
            yield Violation("undeclared-access", words)


def _cut_reduction(function: Node) -> Iterator[Violation]:
    """Only a block that covers its whole reduction is lowered to one across threads."""
    for block, _ in _silent_blocks(function):
        if kind(block.body) != "For":
            continue
        for inner, _ in walk(block.body):
            if kind(inner) == "SBlockRealize" and _reduces_over(inner, block.body.loop_var):
                yield Violation("wrong-output", f"{inner.block.name_hint} holds only a part of its reduction")


def _silent_blocks(function: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Those below the root that declare no access, though a block inside them writes."""
    for block, ancestors in walk(function.body):
        if kind(block) != "SBlock" or len(ancestors) == 1 or block.reads or block.writes:
            continue
        if any(kind(inner) == "SBlock" and inner.writes for inner, _ in walk(block.body)):
            yield block, ancestors


def _reduces_over(realize: Node, variable: Node) -> bool:
    pairs = zip(realize.block.iter_vars, realize.iter_values, strict=True)
    values = (value for axis, value in pairs if axis.iter_type == REDUCTION_AXIS)
    return any(used.same_as(variable) for value in values for used in undefined_vars(value))
