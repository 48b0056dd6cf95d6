"""A case as Python that a person might have written: the function, then the schedule."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from repro.compilers.tvm.edits.handles import renamed_arguments
from repro.compilers.tvm.lowering.operators import operator_source
from repro.compilers.tvm.printing import INTRINSICS_IMPORT, double_quoted, needs_intrinsics
from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.primitives import EXPANDED, PRIMITIVES, REST, UNUSED
from repro.model.step import Step
from repro.model.workloads import TVMScript, Workload

WIDTH = 100
# The rest of the script needs these, so no handle may hide them.
_TAKEN = frozenset({"func", "main", "print", "str", "nvcc", "RuntimeError", "SystemExit", "Exception"})
_CHOOSERS = {
    "apply_dlight": "from tvm.s_tir.dlight import ApplyDefaultSchedule, gpu",
    "sample_design_space": "from tvm.s_tir import meta_schedule as ms",
}
_REGION = re.compile(r"^ +T\.(?:reads|writes)\(.*\n", re.MULTILINE)
_SLOT = re.compile(r"(?<![\w\"])slot_of_handle_(\d+)\b")


def listing(case: Case) -> list[str]:
    """Return lines that define the function and `sch`. They need the lines of `imports`."""
    assert case.workload is not None
    function = [line for line in _function_lines(case.workload) if not line.startswith("from ")]
    name = function_name(case)
    if _choice(case):
        return [*function, "", *_chosen_by_tvm(case.steps[0], name)]
    return [*function, "", f"sch = s_tir.Schedule({name})", *schedule_lines(case.steps)]


def function_name(case: Case) -> str:
    return "main" if isinstance(case.workload, TVMScript) else "func"


def without_regions(case: Case) -> Case:
    """Return the case without the T.reads and T.writes that TVM prints, and nearly always infers again."""
    if not isinstance(case.workload, TVMScript):
        return case
    try:
        source = _REGION.sub("", ast.unparse(ast.parse(case.workload.source)))
        return replace(case, workload=replace(case.workload, source=source))
    except InputError:  # a block held nothing else
        return case


def imports(case: Case) -> list[str]:
    assert case.workload is not None
    lines = _function_lines(case.workload)
    modules = ["s_tir", *(name for name in ("te", "topi") if any(f" {name}." in line for line in lines))]
    found = [f"from tvm import {', '.join(modules)}", *(line for line in lines if line.startswith("from "))]
    if choice := _choice(case):
        found.append(_CHOOSERS[choice])
    if needs_intrinsics(case.steps):
        found.append(f"{INTRINSICS_IMPORT}  # registers the intrinsics")
    return found


def schedule_lines(steps: Sequence[Step]) -> list[str]:
    """Return the steps as code. Unused handles lose their names, and those used once are inlined.

    A handle is inlined only into the line right after it, so that no look-up moves past a transformation.
    """
    uses = Counter(name for step in steps for name in step.uses)
    handles = [name for step in steps for name in step.defines]
    texts = [_free_name(name, handles) for name in handles]
    slots = {name: f"slot_of_handle_{handles.index(name)}" for name in handles}
    lines: list[str] = []
    pending: tuple[str, str] | None = None  # the last line's only handle, and the expression for it

    def spelled(line: str) -> str:
        return _SLOT.sub(lambda slot: texts[int(slot[1])], line)

    for step in steps:
        used = [name for name in step.defines if uses[name]]
        if step.is_lookup and not used and step is not steps[-1]:  # the last may be the one that fails
            continue
        call = Step(step.op, renamed_arguments(step, slots)).python()
        if pending and pending[0] in step.uses and len(spelled(call)) + len(pending[1]) <= WIDTH - 15:
            texts[handles.index(pending[0])] = pending[1]
            lines.pop()
        call, pending = spelled(call), None
        if len(used) == 1:
            expression = call + _subscript(step, used[0])
            lines.append(f"{texts[handles.index(used[0])]} = {expression}")
            pending = (used[0], expression) if uses[used[0]] == 1 else None
        elif used:
            names = [texts[handles.index(n)] if n in used else n if n == REST else UNUSED for n in step.out]
            while names[-2:] in ([UNUSED, UNUSED], [UNUSED, REST]) and REST not in names[:-2]:
                names[-2:] = [REST]
            while names[:2] in ([UNUSED, UNUSED], [REST, UNUSED]) and REST not in names[2:]:
                names[:2] = [REST]
            lines.append(f"{', '.join(names)} = {call}")
        else:
            lines.append(call)
    return lines


def _choice(case: Case) -> str | None:
    return case.steps[0].op if case.steps and case.steps[0].op in EXPANDED else None


def _chosen_by_tvm(step: Step, function: str) -> list[str]:
    """Return code that has TVM choose the schedule, as `lowering.expand` does, through the public API."""
    limits = '"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152'
    lines = [
        f"limits = {{{limits}}}",
        'target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})',
    ]
    if step.op == "sample_design_space":
        seed = step.args["seed"] % (2**31 - 2) + 1
        # Always named: left to itself, TuneContext takes the tensor-core rules for sm_90.
        rules = json.dumps(step.args.get("rules", "cuda"))
        return [
            *lines,
            f'parts = {{"sch_rules": {rules}, "postprocs": {rules}, "mutator_probs": "cuda"}}',
            "space = ms.space_generator.PostOrderApply(**parts)",
            'search = {"space_generator": space, "search_strategy": "replay-trace"}',
            f"task = ms.TuneContext({function}, target=target, rand_state={seed}, num_threads=1, **search)",
            "task.pre_tuning(max_trials=1, num_trials_per_iter=1)",
            "sch = task.generate_measure_candidates()[0].sch",
        ]
    rule = step.args["rule"]
    names = ("Matmul", "GEMV", "Reduction", "GeneralReduction", "Fallback") if rule == "default" else (rule,)
    module = "gpu.matmul" if rule.endswith("Tensorization") else "gpu"
    return [
        *lines,
        f"rules = [{', '.join(f'{module}.{name}()' for name in names)}]",
        "with target:",
        f'    sch = s_tir.Schedule(ApplyDefaultSchedule(*rules)(tvm.IRModule({{"main": {function}}})))',
    ]


def _function_lines(workload: Workload) -> list[str]:
    if not isinstance(workload, TVMScript):
        return operator_source(workload.plain()).splitlines()
    *sizes, definition = ast.parse(workload.source).body
    assert isinstance(definition, ast.FunctionDef | ast.ClassDef)
    # From the syntax tree, so that no comment of the case's author comes along.
    found = ["from typing import TypeVar"] * bool(sizes) + ["from tvm.script import tirx as T"]
    if isinstance(definition, ast.ClassDef):
        definition = next(member for member in definition.body if isinstance(member, ast.FunctionDef))
    definition.name = "main"
    text = double_quoted("\n".join(map(ast.unparse, [*sizes, definition])))
    return [*found, *text.splitlines()]


def _free_name(name: str, handles: list[str]) -> str:
    free = name
    while free in _TAKEN or (free != name and free in handles):
        free += "_"
    return free


def _subscript(step: Step, handle: str) -> str:
    if PRIMITIVES[step.op].returns not in ("loops", "blocks"):
        return ""
    position = step.out.index(handle)
    from_the_end = REST in step.out[:position] or 0 < position == len(step.out) - 1
    return f"[{position - len(step.out) if from_the_end else position}]"
