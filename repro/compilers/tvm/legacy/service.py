"""What the old interpreter can be asked. TVM is imported only by a call, so that its absence is an answer."""

from __future__ import annotations

import importlib
import os
import platform
import traceback
from typing import Any

from .errors import Refused, Stopped, last_line

_TUNERS = {"Ansor": "auto_scheduler", "AutoTVM": "autotvm"}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    call: Any = {each.__name__: each for each in (describe, register_tasks, lower, knob_choices)}[
        request["call"]
    ]
    try:
        return {"result": call(**request["arguments"])}
    except Refused as reason:
        return {"input_error": str(reason)}
    except Exception as error:  # releases and forks differ, and one record must not end the others' replay
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        return {"input_error": f"this TVM could not be driven through it ({where}: {last_line(error)})"}


def describe() -> dict[str, Any]:
    """`missing` has why each part cannot be used: tvm itself, either tuner, or the CUDA code generator."""
    found: dict[str, Any] = {"python": platform.python_version()}
    try:
        found["version"] = str(importlib.import_module("tvm").__version__)
    except Exception as error:
        return {**found, "missing": {"tvm": last_line(error)}}
    missing = {}
    for tuner, module in _TUNERS.items():
        try:
            importlib.import_module(f"tvm.{module}")
        except Exception as error:
            missing[tuner] = last_line(error)
    if len(missing) < len(_TUNERS):
        from .cuda_source import generator

        try:
            generator()
        except Refused as reason:
            missing["CUDA"] = str(reason)
    return {**found, "missing": missing}


def register_tasks(script: str) -> None:
    from .tasks_script import run

    run(script)


def lower(tool: str, record: dict[str, Any], size: str, logged: list[Any] | None) -> dict[str, Any]:
    """A kernel and the function that it should compute, or the stage and error at which TVM stopped."""
    try:
        if tool == "Ansor":
            from . import ansor

            return ansor.lower(record, size, logged)
        from . import autotvm

        return autotvm.lower(record)
    except Stopped as stop:
        return {"stage": stop.stage, "error": str(stop)}


def knob_choices(record: dict[str, Any]) -> dict[str, list[Any]]:
    from . import autotvm

    return autotvm.knob_choices(record)
