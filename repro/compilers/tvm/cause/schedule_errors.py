"""Finding the step that made a schedule invalid, or the dlight or MetaSchedule rule that chose it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from repro.compilers.tvm.cause.search import since
from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.evaluator.machine import Undecided
from repro.compilers.tvm.ir.constants import Number, Unsupported
from repro.compilers.tvm.ir.launches import exceeded_launch_limit
from repro.compilers.tvm.ir.nodes import Node, kind
from repro.compilers.tvm.lowering import expand, intrinsics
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
        if not (message := exceeded_launch_limit(scheduling[-1].function, sizes)):
            raise Undecided("the launch needs more registers or memory than any one step explains")
        return since(
            scheduling, lambda snapshot: bool(exceeded_launch_limit(snapshot.function, sizes))
        ), message
    sizing = next((each for each in recorder.snapshots if each.name == _SIZES_BUFFERS), scheduling[-1])
    if not (elements := _shared_elements(sizing)):
        raise Undecided("the schedule itself has no shared buffer")
    name = max(elements, key=elements.__getitem__)
    declared = _shared_elements(scheduling[-1]).get(name, math.inf)
    if elements[name] > declared:
        message = f"{name} is given {elements[name]:,} elements, though the whole tensor has {declared:,}"
        return sizing, message
    step = since(scheduling, lambda snapshot: name in _shared_elements(snapshot))
    return step, f"{name} takes {elements[name]:,} elements of shared memory"


def _shared_elements(snapshot: Snapshot) -> dict[str, int]:
    return {
        str(buffer.name): math.prod(map(int, buffer.shape))
        for block in snapshot.statements("SBlock")
        for buffer in block.alloc_buffers
        if buffer.scope().startswith("shared") and all(kind(extent) == "IntImm" for extent in buffer.shape)
    }


def expand_or_blame(
    function: Node, step: dict[str, Any], target: Node, on_rule: Callable[[str], None]
) -> list[dict[str, Any]] | tuple[str, Exception]:
    """Return the steps that TVM chooses, or the name of the rule that raises, with its error.

    `on_rule` is called with the name of each dlight rule before it runs.
    """
    if step["op"] == "apply_dlight":
        with target, intrinsics.on_demand():
            for name in expand.dlight_rules_for(step["args"]["rule"]):
                on_rule(f"dlight.gpu.{name}")
                try:
                    if expand.apply_dlight_rule(name, function, target) is not None:
                        break
                except Exception as error:
                    return f"dlight.gpu.{name}", error
    try:
        return expand.expand(function, step, target)
    except Unsupported as error:
        raise Undecided(str(error)) from None
    except Exception as error:
        return _first_to_raise(str(error), function, step, target), error


def rule_that_gives(function: Node, scheduled: Node, target: Node) -> str | None:
    """Return the name of the dlight rule that turns `function` into `scheduled`, if there is one."""
    for name in expand.DLIGHT_RULES:
        try:
            with target, intrinsics.on_demand():
                schedule = expand.apply_dlight_rule(name, function, target)
        except Exception:
            continue
        if schedule is not None and expand.is_same(schedule.mod["main"], scheduled):
            return f"dlight.gpu.{name}"
    return None


def _first_to_raise(message: str, function: Node, step: dict[str, Any], target: Node) -> str:
    """Return the MetaSchedule rule or postprocessor that raises `message`, by adding them in their order.

    A shorter list can fail in another way, which is ignored.
    """
    with target:
        rules, postprocs = expand.design_space(step)
        parts, seed = rules + postprocs, step["args"]["seed"]
        for count, part in enumerate(parts, 1):
            try:
                expand.sample(function, seed, target, rules[:count], parts[len(rules) : count])
            except Exception as error:
                if str(error).partition("\n")[0] == message.partition("\n")[0]:
                    return f"meta_schedule.{kind(part)}"
    raise Undecided("MetaSchedule did not raise the error again")
