"""Lowering an AutoTVM record of format 0.2, through the template that it names."""

from __future__ import annotations

from typing import Any

from tvm import autotvm, topi  # noqa: F401 (TOPI registers its templates)

from .building import cuda_target, kernel_of
from .errors import Refused, Stopped, last_line, stage
from .te_to_tvmscript import tvmscript_of


def lower(record: dict[str, Any]) -> dict[str, Any]:
    """Lower a record at its full size. A template makes its own tensors, so it cannot be cropped."""
    target, name, arguments = _task_of(record)
    config = autotvm.task.space.ConfigEntity.from_json_dict(record["config"])
    with stage("schedule"), target:
        schedule, tensors = autotvm.task.Task(name, arguments).instantiate(config)
    if not config.valid():
        raise Stopped("schedule", f"InstantiationError: {config.errors}")
    return {"kernel": kernel_of(schedule, list(tensors), target), **tvmscript_of(list(tensors))}


def knob_choices(record: dict[str, Any]) -> dict[str, list[Any]]:
    """Return each knob's values in a record's form, in the order in which a config's index counts."""
    target, name, arguments = _task_of(record)
    try:
        space = autotvm.task.create(name, arguments, target).config_space
    except Exception as error:
        raise Refused(f"its template gives no search space ({last_line(error)})") from None
    return {knob: list(map(_value_of, choices.entities)) for knob, choices in space.space_map.items()}


def _value_of(entity: Any) -> Any:
    return _plain(next(getattr(entity, f) for f in ("size", "perm", "anns", "val") if hasattr(entity, f)))


def _task_of(record: dict[str, Any]) -> tuple[Any, str, Any]:
    target, name, arguments = record["input"][:3]
    if name not in autotvm.task.task.TASK_TABLE:
        raise Refused(f"the template {name[:100]} is unknown. Give --tasks a script that registers it")
    return cuda_target(target), name, _as_tuples(arguments)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    """Return a choice as JSON data. Templates also compute them as NumPy and TIR integers."""
    if isinstance(value, (list, tuple)):
        return [_plain(each) for each in value]
    return value if value is None or type(value) in (str, bool, int, float) else int(value)
