"""Choosing which of a script's global variables to check."""

from typing import Any

import tvm
from tvm import s_tir

from repro.compilers.tvm.capture.builds import Build
from repro.compilers.tvm.capture.lineage import Lineage, functions_by_name, module_of
from repro.compilers.tvm.capture.models import is_model
from repro.compilers.tvm.ir.nodes import Node, has_threads
from repro.model.errors import InputError

_LEFT_IN = {"sch": s_tir.Schedule, "mod": tvm.IRModule, "func": tvm.tirx.PrimFunc}


def left_in(names: dict[str, Any], lineage: Lineage) -> Node:
    """Return the Schedule, IRModule or PrimFunc to check, or raise InputError if that is unclear.

    The script's own schedule is preferred to a function that dlight would have to schedule.
    """
    left = _named(names)
    if left is None:
        for of_type in _LEFT_IN.values():
            if found := _of_type(names, of_type):
                left = _only(found)
                break
        else:
            raise InputError(
                "the script must build for a GPU, or leave a tvm.s_tir.Schedule in `sch`, "
                "an IRModule in `mod` or a PrimFunc in `func`"
            )
    if _is_scheduled(left):
        return left
    others = {name: each for name, each in _of_type(names, *_LEFT_IN.values()).items() if _is_scheduled(each)}
    made = [s for s, before in lineage.started_from.items() if _starts_from(left, before) and _is_bound(s)]
    made = [each for each in made if each not in lineage.chosen_by_tvm]
    # A model may hold a function that is also at hand by itself.
    others = {name: each for name, each in others.items() if not _bodies(each) <= _bodies(left)}
    own = {name: each for name, each in others.items() if _comes_from(each, left, lineage)}
    if own and not is_model(module_of(left)):
        return _only(own)
    if len(made) == 1 and not others and not is_model(module_of(left)):
        return made[0]
    if others or made:
        name = next(name for name, value in names.items() if value is left)
        raise InputError(
            f"`{name}` is not scheduled, but the script also makes {', '.join(others) or 'schedules of it'}: "
            "leave the one to check in `sch` or `mod`, or build it with `tvm.compile`"
        )
    return left


def left_beside(builds: list[Build], names: dict[str, Any], lineage: Lineage) -> Node | None:
    """Return the script's `sch`, `mod` or `func`, if none of its builds covers that."""
    left = _named(names)
    if left is None:
        return None
    if is_model(module_of(left)):
        return None if any(build.is_of_model for build in builds) else left
    is_built = any(_comes_from(build.module, left, lineage) for build in builds)
    return left if _is_scheduled(left) and not is_built else None


def _named(names: dict[str, Any]) -> Node | None:
    return next((names[name] for name, of in _LEFT_IN.items() if isinstance(names.get(name), of)), None)


def _of_type(names: dict[str, Any], *types: type) -> dict[str, Node]:
    return {name: value for name, value in names.items() if isinstance(value, types)}


def _only(found: dict[str, Node]) -> Node:
    """Return the single candidate, or raise InputError. A schedule and its module count as one."""
    if len({_bodies(each) or hash(each) for each in found.values()}) > 1:
        raise InputError(f"the script defines {', '.join(found)}: leave one in `sch`, `mod` or `func`")
    return max(found.values(), key=lambda each: isinstance(each, s_tir.Schedule))


def _is_scheduled(left: Node) -> bool:
    return isinstance(left, s_tir.Schedule) or _is_bound(left)


def _is_bound(left: Node) -> bool:
    return any(map(has_threads, functions_by_name(module_of(left)).values()))


def _bodies(left: Node) -> frozenset[Node]:
    return frozenset(each.body for each in functions_by_name(module_of(left)).values())


def _starts_from(left: Node, before: dict[str, Node]) -> bool:
    return any(each.body in _bodies(left) for each in before.values())


def _comes_from(later: Node, earlier: Node, lineage: Lineage) -> bool:
    made_by, wanted = lineage.origins(), _bodies(earlier)
    return any(not wanted.isdisjoint(lineage.ancestors(body, made_by)) for body in _bodies(later))
