"""Applying Steps to a schedule."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import tvm
from tvm import s_tir

from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.lowering import intrinsics
from repro.model.allowlist import check_index_map
from repro.model.primitives import HANDLE_KINDS, PRIMITIVES, REST, Kind


class Refused(Exception):
    """A step does not fit the schedule, in a way that Python sees before TVM does."""


def apply_steps(
    schedule: Node,
    steps: Iterable[dict[str, Any]],
    around: Callable[[int, str], AbstractContextManager[None]] = lambda number, op: nullcontext(),
) -> Node:
    """Apply the steps in order, each in the context `around(number from 1, op)`, and return the module."""
    handles: dict[str, Node] = {}
    for number, step in enumerate(steps, 1):
        with around(number, step["op"]):
            apply_step(schedule, step, handles)
    return schedule.mod


def apply_step(schedule: Node, step: dict[str, Any], handles: dict[str, Node]) -> None:
    """Apply one primitive, and add its results to `handles`."""
    op, given = step["op"], step.get("args", {})
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for name, kind, _ in PRIMITIVES[op].parameters:
        if name in given and kind == "loops":
            positional = _argument(kind, given[name], handles)
        elif name in given:
            named[name] = _argument(kind, given[name], handles)
    if not hasattr(schedule, op):
        raise Refused(f"TVM {tvm.__version__} has no primitive {op}")
    if op == "tensorize":
        intrinsics.register(given["tensor_intrin"])
    result = getattr(schedule, op)(*positional, **named)
    if step.get("out"):
        many = PRIMITIVES[op].returns in ("blocks", "loops")
        handles.update(_unpack(step["out"], list(result) if many else [result]))


def is_refusal(error: Exception) -> bool:
    """Whether TVM rejected a bad request on purpose, as opposed to failing an internal check."""
    if "mismatched types" in str(error):  # an internal check on two expressions, raised as a TypeError
        return False
    if "Cannot find annotation key" in str(error):  # unannotate's refusal, raised as an IndexError
        return True
    return isinstance(error, Refused | s_tir.ScheduleError | TypeError | ValueError | AssertionError)


def _argument(kind: Kind, value: Any, handles: dict[str, Node]) -> Any:
    if kind in HANDLE_KINDS:
        return handles[value] if isinstance(value, str) else [handles[name] for name in value]
    if kind in ("index_map", "pad_value") and isinstance(value, str):
        check_index_map(value)
        return eval(value, {"__builtins__": {}})
    return tuple(value) if kind == "buffer" else value


def _unpack(names: list[str], results: list[Node]) -> dict[str, Node]:
    spare = len(results) - len(names)
    if REST in names and spare >= -1:
        at = names.index(REST)
        names = [*names[:at], *[REST] * (spare + 1), *names[at + 1 :]]
    if len(names) != len(results):
        raise Refused(f"it returns {len(results)} handles, but the step names {len(names)}")
    return dict(zip(names, results, strict=True))
