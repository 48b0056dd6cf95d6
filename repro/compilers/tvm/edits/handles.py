"""Short, readable handles for a case that has finished shrinking."""

import keyword
import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from repro.compilers.tvm.lowering.rewiring import fresh_name
from repro.model.case import Case
from repro.model.primitives import HANDLE_KINDS, PRIMITIVES, REST, UNUSED
from repro.model.step import Step

_BLOCKS = {"pad": "pad", "conv": "conv", "pool_avg": "average", "pool": "pool", "t_add": "bias"}
_NEW_BLOCKS = {"decompose_reduction": "init", "decompose_padding": "border", "rfactor": "partial"}
_NEW_LOOPS = {"fuse": "fused", "merge": "merged", "add_unit_loop": "unit"}
_RESERVED = {"sch", "tvm", "np", "te", "topi", "s_tir", "func", "data", "weight", "out", *keyword.kwlist}
_LETTERS = "ijklmnpqrsuvwxyz"


def with_readable_names(case: Case) -> Case:
    """Return the same schedule with its handles renamed. Unused results lose their names."""
    used = {handle for step in case.steps for handle in step.uses}
    taken, names = set(_RESERVED), dict[str, str]()
    steps: list[Step] = []
    for step in case.steps:
        arguments = renamed_arguments(step, names)
        out = []
        for position, handle in enumerate(step.out):
            if handle in used:
                names[handle] = fresh_name(_stem(step, arguments, position, taken), taken)
            out.append(names.get(handle, REST if handle == REST else UNUSED))
        steps.append(Step(step.op, arguments, tuple(out) if used.intersection(step.out) else ()))
    return replace(case, steps=tuple(steps))


def renamed_arguments(step: Step, names: Mapping[str, str]) -> dict[str, Any]:
    """Return the step's arguments with each handle renamed. Unlike an edit, this never shortens a list."""
    arguments = dict(step.args)
    for name, kind, _ in PRIMITIVES[step.op].parameters:
        if kind in HANDLE_KINDS and (value := arguments.get(name)):
            arguments[name] = names[value] if isinstance(value, str) else [names[each] for each in value]
    return arguments


def _stem(step: Step, arguments: dict[str, str], position: int, taken: set[str]) -> str:
    if step.op == "get_sblock":
        name = arguments["name"].lower()
        return next((short for part, short in _BLOCKS.items() if part in name), None) or _identifier(name)
    if "storage_scope" in arguments:
        return _identifier(arguments["storage_scope"].partition(".")[0].replace("global", "copy"))
    if step.op in ("split", "loop_partition"):
        suffix = ("outer", "inner")[position] if len(step.out) == 2 and REST not in step.out else position
        return f"{arguments['loop'][:40]}_{suffix}"
    if PRIMITIVES[step.op].returns in ("block", "blocks"):
        return _NEW_BLOCKS.get(step.op, "block")
    return _NEW_LOOPS.get(step.op) or next((letter for letter in _LETTERS if letter not in taken), "loop")


def _identifier(text: str) -> str:
    return re.sub(r"^[^a-z]+", "", re.sub(r"\W", "_", text.lower()))[:40] or "block"
