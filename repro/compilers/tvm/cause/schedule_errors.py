"""Finding the step at which a schedule became invalid: it broke a soundness rule, or passed a limit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from repro.compilers.tvm.cause.search import since
from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.evaluator.machine import Undecided
from repro.compilers.tvm.ir.constants import Number
from repro.compilers.tvm.ir.launches import passed_limit
from repro.compilers.tvm.ir.nodes import Node, kind, walk
from repro.compilers.tvm.soundness import broken_rules

_SIZES_BUFFERS = "s_tir.CompactBufferAllocation"


def unsound_step(scheduling: Sequence[Snapshot], steps: list[dict[str, Any]]) -> tuple[Snapshot, str]:
    """Return the step from which on the schedule breaks its first broken rule, and that rule's message."""

    def broken(snapshot: Snapshot) -> dict[str, str]:
        found = broken_rules(snapshot.function, steps[: snapshot.step or 0], scheduling[0].function)
        return {each.rule: str(each) for each in found if not each.undecided}

    rule, message = next(iter(broken(scheduling[-1]).items()), ("", ""))
    if not rule:
        raise Undecided("the schedule breaks a rule only once it is lowered")
    return since(scheduling, lambda snapshot: rule in broken(snapshot)), message


def step_over_limit(
    recorder: SnapshotRecorder, error: str, sizes: Mapping[str, Number]
) -> tuple[Snapshot, str]:
    scheduling = recorder.scheduling
    if error == "launch-over-limit":
        if not (message := passed_limit(scheduling[-1].function, sizes)):
            raise Undecided("the launch needs more registers or memory than any one step explains")
        return since(scheduling, lambda snapshot: bool(passed_limit(snapshot.function, sizes))), message
    sizing = next((each for each in recorder.snapshots if each.name == _SIZES_BUFFERS), scheduling[-1])
    if not (elements := _shared_elements(sizing.function)):
        raise Undecided("the schedule itself has no shared buffer")
    name = max(elements, key=elements.__getitem__)
    declared = _shared_elements(scheduling[-1].function).get(name, math.inf)
    if elements[name] > declared:
        return (
            sizing,
            f"{name} is given {elements[name]:,} elements, though the whole tensor has {declared:,}",
        )
    step = since(scheduling, lambda snapshot: name in _shared_elements(snapshot.function))
    return step, f"{name} takes {elements[name]:,} elements of shared memory"


def _shared_elements(function: Node) -> dict[str, int]:
    blocks = (statement for statement, _ in walk(function.body) if kind(statement) == "SBlock")
    return {
        str(buffer.name): math.prod(map(int, buffer.shape))
        for block in blocks
        for buffer in block.alloc_buffers
        if buffer.scope().startswith("shared") and all(kind(extent) == "IntImm" for extent in buffer.shape)
    }
