"""Letting TVM choose the schedule: `apply_dlight` and `sample_design_space`."""

from typing import Any

import tvm
import tvm_ffi
from tvm import s_tir
from tvm.s_tir import dlight, meta_schedule

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, describe
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.lowering.apply import apply_steps
from repro.compilers.tvm.lowering.pipeline import do_nothing
from repro.compilers.tvm.lowering.printed_trace import printed_lines, steps_from_printed
from repro.model.errors import InputError

# In the order in which Relax's CUDA pipeline tries them; the rule "default" does the same.
_DEFAULT_RULES = ("Matmul", "GEMV", "Reduction", "GeneralReduction", "Fallback")
# Matmul turns to these two by itself only where each dimension is over 64.
_TENSORIZING_RULES = ("MatmulTensorization", "MatmulInt8Tensorization")
DLIGHT_RULES = (*_DEFAULT_RULES, "LowBatchGEMV", "Transpose", "RMSNorm", *_TENSORIZING_RULES)
_SPACES = ("cuda", "cuda-tensorcore")
_SAMPLES = 200  # on small shapes the postprocessors refuse most, at about 10 ms each
_LARGEST_SEED = (1 << 31) - 2  # of TVM's random engine, which takes -1 to mean "ask the system"


def expand(function: Node, step: dict[str, Any], target: Node) -> list[dict[str, Any]]:
    """Return the primitives that TVM's own rules choose for the unscheduled `function`."""
    with target, intrinsics.on_demand():
        if step["op"] == "apply_dlight":
            schedule = apply_dlight(function, step["args"]["rule"], target)
        else:
            schedule = sample(function, step["args"]["seed"], target, *design_space(step))
    return _faithful_steps(function, schedule)


def dlight_rules_for(rule: str) -> tuple[str, ...]:
    """Return the dlight rules that are tried in turn, until one applies."""
    if rule != "default" and rule not in DLIGHT_RULES:
        raise InputError(f"the dlight rule must be default or one of {', '.join(DLIGHT_RULES)}, not {rule!r}")
    return _DEFAULT_RULES if rule == "default" else (rule,)


def apply_dlight_rule(name: str, function: Node, target: Node) -> Node | None:
    rule = getattr(dlight.gpu.matmul if name in _TENSORIZING_RULES else dlight.gpu, name)
    schedule = rule().apply(function, target, False)
    return schedule[0] if isinstance(schedule, list) else schedule


def apply_dlight(function: Node, rule: str, target: Node) -> Node:
    for name in dlight_rules_for(rule):
        if (schedule := apply_dlight_rule(name, function, target)) is not None:
            return schedule
    raise Unsupported(f"dlight's rule {rule} does not apply to this workload")


def design_space(step: dict[str, Any]) -> tuple[list[Node], list[Node]]:
    """Return MetaSchedule's rules and postprocessors, in the order in which it runs them."""
    if (name := step["args"].get("rules", "cuda")) not in _SPACES:
        raise InputError(f"MetaSchedule's rules must be {' or '.join(_SPACES)}, not {name!r}")
    rules = intrinsics.registering_missing(lambda: meta_schedule.ScheduleRule.create(name))
    return list(rules), list(meta_schedule.Postproc.create(name))


def sample(function: Node, seed: int, target: Node, rules: list[Node], postprocs: list[Node]) -> Node:
    """Return the first candidate that MetaSchedule's replay-trace search would measure."""
    space = meta_schedule.space_generator.PostOrderApply(
        sch_rules=rules, postprocs=postprocs, mutator_probs="cuda"
    )
    search = meta_schedule.search_strategy.ReplayTrace(max_fail_count=_SAMPLES)
    # TuneContext's Python constructor first imports every tensor intrinsic, for 20 seconds or more.
    # So this calls the two functions that the constructor goes on to call.
    native = meta_schedule._ffi_api
    module = tvm.IRModule({"main": function})
    logger = do_nothing  # without one, MetaSchedule prints its progress
    context = native.TuneContext(module, target, space, search, "main", 1, seed % _LARGEST_SEED + 1, logger)
    native.TuneContextInitialize(context)
    search = context.search_strategy
    search.pre_tuning(max_trials=1, num_trials_per_iter=1, design_spaces=context.generate_design_space())
    candidates = search.generate_measure_candidates()
    if not candidates:
        raise Unsupported(f"MetaSchedule's postprocessors refused {_SAMPLES} samples in a row")
    return candidates[0].sch


def _faithful_steps(function: Node, schedule: Node) -> list[dict[str, Any]]:
    """Return a schedule's steps, or raise Unsupported if they do not rebuild it: that is not TVM's fault."""
    replayed = s_tir.Schedule(function)
    try:
        steps = steps_from_printed(printed_lines(schedule.trace))
        apply_steps(replayed, steps)
    except Exception as error:
        raise Unsupported(f"TVM's schedule cannot be written as steps: {describe(error)[:300]}") from None
    if not is_same(replayed.mod["main"], schedule.mod["main"]):
        raise Unsupported("TVM's schedule cannot be written as steps: they give a different module")
    return steps


def is_same(first: Node, second: Node) -> bool:
    """Whether two functions are equal up to the width of indices, which the text of an index map omits."""
    if tvm_ffi.structural_equal(first, second):
        return True
    narrow = tvm.tirx.transform.ForceNarrowIndexToInt32()
    one, other = (narrow(tvm.IRModule({"main": each}))["main"].script() for each in (first, second))
    return bool(one == other)
