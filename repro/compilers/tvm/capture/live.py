"""Describing a module in the user's own process, where nothing recorded how it was made."""

import tvm
from tvm import s_tir

from repro.compilers.tvm.capture.describing import Describer
from repro.compilers.tvm.capture.lineage import Lineage, Origin, functions_by_name
from repro.compilers.tvm.capture.settings import Settings, is_cuda
from repro.compilers.tvm.ir.nodes import Node, kind
from repro.compilers.tvm.messages.capture import Captured
from repro.model.errors import InputError


def functions_of(left: Node, unscheduled: Node | None, target: Node | None) -> Captured:
    is_schedule = isinstance(left, s_tir.Schedule)
    if not is_schedule and kind(left) not in ("IRModule", "PrimFunc"):
        raise InputError(f"a Schedule, an IRModule or a PrimFunc is needed, not {kind(left)}")
    target = tvm.target.Target.current() if target is None else tvm.target.Target(target)
    if target is not None and not is_cuda(target):
        raise InputError(f"the target must be CUDA, not {target.kind.name}")
    lineage = Lineage()
    if unscheduled is not None:
        before, after = _functions(unscheduled), _functions(left.mod if is_schedule else left)
        if len(before) == len(after) == 1:
            before = dict(zip(after, before.values(), strict=True))
        if missing := before.keys() - after.keys():
            raise InputError(f"only the unscheduled module has a function {min(missing)}")
        if is_schedule:
            lineage.started_from[left] = after | before
        else:
            changed = (name for name in before if not before[name].body.same_as(after[name].body))
            lineage.replaced = {after[name].body: Origin(before[name], None) for name in changed}
    return Describer(lineage, Settings.current(target)).functions_of(left)


def _functions(module: Node) -> dict[str, Node]:
    if kind(module) not in ("IRModule", "PrimFunc"):
        raise InputError(f"`unscheduled` must be an IRModule or a PrimFunc, not {kind(module)}")
    return functions_by_name(module) if kind(module) == "IRModule" else {"main": module}
