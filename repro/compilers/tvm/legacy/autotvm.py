"""Lowering an AutoTVM record of format 0.2, through the template that it names."""

from __future__ import annotations

from typing import Any

from tvm import autotvm, topi  # noqa: F401 (TOPI registers its templates)

from .building import cuda_target, kernel_of
from .errors import Refused, Stopped, last_line, stage
from .te_to_tvmscript import meaning_of


def lower(record: dict[str, Any]) -> dict[str, Any]:
    """A template makes its own tensors, so it is always lowered whole."""
    target, name, arguments = _task_of(record)
    config = autotvm.task.space.ConfigEntity.from_json_dict(record["config"])
    with stage("schedule"), target:
        schedule, tensors = autotvm.task.Task(name, arguments).instantiate(config)
    if not config.valid():
        raise Stopped("schedule", f"InstantiationError: {config.errors}")
    return {"kernel": kernel_of(schedule, list(tensors), target), **meaning_of(list(tensors))}


def knob_choices(record: dict[str, Any]) -> dict[str, list[Any]]:
    """Each knob's values as a record has them, in the order in which a config's index counts."""
    target, name, arguments = _task_of(record)
    try:
        space = autotvm.task.create(name, arguments, target).config_space
    except Exception as error:
        raise Refused(f"its template gives no search space ({last_line(error)})") from None
    fields = ("size", "perm", "anns", "val")
    return {
        knob: [
            _plain(next(getattr(each, f) for f in fields if hasattr(each, f))) for each in choices.entities
        ]
        for knob, choices in space.space_map.items()
    }


def _task_of(record: dict[str, Any]) -> tuple[Any, str, Any]:
    target, name, arguments = record["input"][:3]
    if name not in autotvm.task.task.TASK_TABLE:
        raise Refused(f"the template {name[:100]} is unknown. Give --tasks a script that registers it")
    return cuda_target(target), name, _as_tuples(arguments)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    """Templates compute their choices with NumPy and TIR as well."""
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    return value if value is None or type(value) in (str, bool, int, float) else int(value)
