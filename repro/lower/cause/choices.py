"""The step at which a schedule's author made a mistake: broke a soundness rule, or passed a limit."""

import math
from collections.abc import Sequence
from typing import Any

from repro.lower.cause.history import History, Snapshot
from repro.lower.cause.search import since
from repro.lower.evaluator.machine import Undecided
from repro.lower.ir import Node, kind, thread_axis, walk
from repro.lower.soundness import broken_rules

_MOST_THREADS = 1024
_LONGEST_AXES = {"threadIdx.z": 64, "blockIdx.y": 65535, "blockIdx.z": 65535}
_SIZES_BUFFERS = "s_tir.CompactBufferAllocation"


def unsound_step(scheduling: Sequence[Snapshot], steps: list[dict[str, Any]]) -> tuple[Snapshot, str]:
    """The step from which on the schedule breaks its first rule, and that rule in words."""

    def broken(snapshot: Snapshot) -> dict[str, str]:
        found = broken_rules(snapshot.function, steps[: snapshot.step or 0], scheduling[0].function)
        return {each.rule: str(each) for each in found if not each.undecided}

    rule, words = next(iter(broken(scheduling[-1]).items()), ("", ""))
    if not rule:
        raise Undecided("the schedule breaks a rule only once it is lowered")
    return since(scheduling, lambda snapshot: rule in broken(snapshot)), words


def step_over_limit(history: History, error: str) -> tuple[Snapshot, str]:
    scheduling = history.scheduling
    if error == "launch-over-limit":
        if not (words := _too_many_threads(scheduling[-1].function)):
            raise Undecided("the launch needs more registers or memory than any one step explains")
        return since(scheduling, lambda snapshot: bool(_too_many_threads(snapshot.function))), words
    sizing = next((each for each in history.snapshots if each.name == _SIZES_BUFFERS), scheduling[-1])
    if not (sizes := _shared_elements(sizing.function)):
        raise Undecided("the schedule itself has no shared buffer")
    name = max(sizes, key=sizes.__getitem__)
    declared = _shared_elements(scheduling[-1].function).get(name, math.inf)
    if sizes[name] > declared:
        return sizing, f"{name} is given {sizes[name]:,} elements, though the whole tensor has {declared:,}"
    step = since(scheduling, lambda snapshot: name in _shared_elements(snapshot.function))
    return step, f"{name} takes {sizes[name]:,} elements of shared memory"


def _too_many_threads(function: Node) -> str | None:
    for statement, ancestors in walk(function.body):
        loops = (
            loop for loop in (*ancestors, statement) if thread_axis(loop) and kind(loop.extent) == "IntImm"
        )
        extents = {str(thread_axis(loop)): int(loop.extent) for loop in loops}
        for axis, limit in _LONGEST_AXES.items():
            if extents.get(axis, 1) > limit:
                return f"{axis} has the extent {extents[axis]:,}, and the limit is {limit:,}"
        threads = math.prod(extent for axis, extent in extents.items() if axis.startswith("threadIdx"))
        if threads > _MOST_THREADS:
            return f"a block has {threads:,} threads, and the limit is {_MOST_THREADS:,}"
    return None


def _shared_elements(function: Node) -> dict[str, int]:
    blocks = (statement for statement, _ in walk(function.body) if kind(statement) == "SBlock")
    return {
        str(buffer.name): math.prod(map(int, buffer.shape))
        for block in blocks
        for buffer in block.alloc_buffers
        if buffer.scope().startswith("shared") and all(kind(extent) == "IntImm" for extent in buffer.shape)
    }
