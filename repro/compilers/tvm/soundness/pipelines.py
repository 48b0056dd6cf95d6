"""Rules for the annotations that ask for a software pipeline or a double buffer."""

from collections.abc import Iterator

from repro.compilers.tvm.ir.nodes import Node, children, kind, walk
from repro.compilers.tvm.soundness.nest import SERIAL, Loop, Program
from repro.model.soundness import BrokenRule

_STAGE, _ORDER, _ASYNC = (f"software_pipeline_{part}" for part in ("stage", "order", "async_stages"))


def pipelines_are_well_formed(program: Program) -> Iterator[BrokenRule]:
    for loop in program.loops:
        if any(key in loop.node.annotations for key in (_STAGE, _ORDER, _ASYNC)):
            yield from _check_pipeline(program, loop)


def double_buffers_name_a_write(program: Program) -> Iterator[BrokenRule]:
    for stage in program.stages:
        index = stage.block.annotations.get("double_buffer_scope", 0)
        if stage.writes and _integers([index]) not in [[number] for number in range(len(stage.writes))]:
            yield BrokenRule(
                "double_buffer_scope is the index of a buffer that the stage writes", f"it is {index}"
            )


def _check_pipeline(program: Program, loop: Loop) -> Iterator[BrokenRule]:
    stages, order = (_integers(loop.node.annotations.get(key)) for key in (_STAGE, _ORDER))
    body = loop.node.body
    parts = children(body) if kind(body) == "SeqStmt" else [body]
    count = sum(map(_statements_after_lowering, parts))
    if stages is None or order is None:
        yield BrokenRule(
            "a software pipeline needs integer stages and an order", f"{loop.name} lacks one of them"
        )
    elif int(loop.node.kind) != SERIAL:
        yield BrokenRule("a software pipeline needs a serial loop", f"{loop.name} is not one")
    elif count < 2 or len(stages) != count or min(stages) < 0 or sorted(order) != list(range(count)):
        yield BrokenRule(
            "a software pipeline needs two or more statements, each with a stage and a place of its own",
            f"{loop.name} has {count} for the stages {stages} and the order {order}",
        )
    elif not set(_integers(loop.node.annotations.get(_ASYNC, [])) or ()) <= set(stages):
        yield BrokenRule(
            "a software pipeline's asynchronous stages must be among its stages", f"those are {stages}"
        )
    elif count == len(parts):
        yield from _check_dependences(program, loop, parts, list(zip(stages, order, strict=True)))


def _check_dependences(
    program: Program, loop: Loop, parts: list[Node], slots: list[tuple[int, int]]
) -> Iterator[BrokenRule]:
    slot_of = {hash(node): slot for part, slot in zip(parts, slots, strict=True) for node, _ in walk(part)}
    asynchronous = _integers(loop.node.annotations.get(_ASYNC, [])) or ()
    for uses in program.buffers:
        inside = sorted((s for s in uses.stages if loop in s.loops), key=program.stages.index)
        writers = [write.stage for write in uses.writes if write.stage in inside]
        for writer in writers:
            slot = slot_of[hash(writer.block)]
            for later in inside[inside.index(writer) + 1 :]:
                if slot_of[hash(later.block)] < slot:
                    yield BrokenRule(
                        "a software pipeline must keep each stage after what it depends on",
                        f"it runs {later.name} before {writer.name}",
                    )
            if slot[0] in asynchronous and (uses.scope != "shared" or writer.accumulates):
                yield BrokenRule(
                    "only a copy to shared memory can be asynchronous", f"{writer.name} is not one"
                )
        spans_stages = len({slot_of[hash(stage.block)][0] for stage in inside}) > 1
        if writers and spans_stages and (uses.scope == "global" or len(inside) < len(uses.stages)):
            yield BrokenRule(
                "a software pipeline keeps copies only of buffers within its loop",
                f"{uses.name} spans stages and outlives an iteration",
                undecided=True,
            )
    if any(stage.reduces_across_threads for stage in program.stages if loop in stage.loops):
        yield BrokenRule(
            "a software pipeline counts statements after lowering",
            f"{loop.name} holds a reduction across threads, which becomes several",
            undecided=True,
        )


def _statements_after_lowering(part: Node) -> int:
    """Return how many statements it becomes: 3 for an inner pipeline, 2 for a copy through registers."""
    if kind(part) == "For" and _STAGE in part.annotations:
        return 3
    keys = (str(key) for node, _ in walk(part) if kind(node) == "SBlock" for key in node.annotations)
    return 1 + any(key.endswith("local_stage") for key in keys)


def _integers(annotation: Node) -> list[int] | None:
    try:
        return [int(number) for number in annotation]
    except (TypeError, ValueError):
        return None


RULES = (pipelines_are_well_formed, double_buffers_name_a_write)
