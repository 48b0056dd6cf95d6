"""Which of dlight's or MetaSchedule's scheduling rules is at fault."""

from collections.abc import Callable
from typing import Any

import tvm

from repro.compilers.tvm.evaluator.machine import Undecided
from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, kind
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.lowering.expand import (
    DLIGHT_RULES,
    apply_dlight_rule,
    design_space,
    dlight_rules_for,
    expand,
    is_same,
    sample,
)


def expand_or_blame(
    function: Node, step: dict[str, Any], target: Node, on_rule: Callable[[str], None]
) -> list[dict[str, Any]] | str:
    """Return the steps that TVM chooses, or the name of the rule that raises.

    `on_rule` is called with the name of each dlight rule before it runs.
    """
    with target, intrinsics.on_demand():
        if step["op"] == "apply_dlight":
            for name in dlight_rules_for(step["args"]["rule"]):
                on_rule(f"dlight.gpu.{name}")
                try:
                    if apply_dlight_rule(name, function, target) is not None:
                        break
                except Exception:
                    return f"dlight.gpu.{name}"
    try:
        return expand(function, step, target)
    except Unsupported as error:
        raise Undecided(str(error)) from None
    except Exception as error:
        return _first_to_raise(str(error), function, step, target)


def rule_that_gives(function: Node, scheduled: Node, target: Node) -> str | None:
    """Return the name of the dlight rule that turns `function` into `scheduled`, if there is one."""
    for name in DLIGHT_RULES:
        try:
            with target, intrinsics.on_demand():
                schedule = apply_dlight_rule(name, function, target)
        except Exception:
            continue
        if schedule is not None and is_same(schedule.mod, tvm.IRModule({"main": scheduled})):
            return f"dlight.gpu.{name}"
    return None


def _first_to_raise(message: str, function: Node, step: dict[str, Any], target: Node) -> str:
    """Return the MetaSchedule rule or postprocessor that raises `message`, by adding them in their order.

    A shorter list can fail in another way, which is ignored.
    """
    with target:
        rules, postprocs = design_space(step)
        parts, seed = rules + postprocs, step["args"]["seed"]
        for count, part in enumerate(parts, 1):
            try:
                sample(function, seed, target, rules[:count], parts[len(rules) : count])
            except Exception as error:
                if str(error).partition("\n")[0] == message.partition("\n")[0]:
                    return f"meta_schedule.{kind(part)}"
    raise Undecided("MetaSchedule did not raise the error again")
