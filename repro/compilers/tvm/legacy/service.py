"""The requests that the old interpreter serves. TVM is imported lazily, so its absence can be reported."""

from __future__ import annotations

import functools
import importlib
import os
import platform
import runpy
import sys
import traceback
from typing import Any

from .errors import Refused, Stopped, last_line

_TUNERS = {"Ansor": "auto_scheduler", "AutoTVM": "autotvm"}
# Ansor asks a GPU for these unless it is given them. They steer only its search.
_HARDWARE = (-1, 16, 64, 48 << 10, (1 << 31) - 1, 1024, 8, 32)


def answer(request: dict[str, Any]) -> dict[str, Any]:
    calls: Any = {each.__name__: each for each in (describe, register_tasks, lower, knob_choices)}
    call = calls[request["call"]]
    try:
        return {"result": call(**request["arguments"])}
    except Refused as reason:
        return {"input_error": str(reason)}
    except Exception as error:  # releases and forks differ, and one record must not end the others' replay
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        return {"input_error": f"this TVM could not be driven through it ({where}: {last_line(error)})"}


def describe() -> dict[str, Any]:
    """Return the versions, and in `missing` why tvm, a tuner or the CUDA code generator cannot be used."""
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


def lower(tool: str, record: dict[str, Any], size: str, logged: list[Any] | None) -> dict[str, Any]:
    """Return a kernel and the function that it should compute, or the stage and error where TVM stopped."""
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


class _TuningBegins(BaseException):
    """Ends the user's script. It is no Exception, so the script's own handlers let it through."""


def register_tasks(script: str) -> None:
    """Run the user's tuning script for the tasks that it registers, and stop where tuning would begin.

    It runs as `__main__`, since many scripts make their tasks only there.
    """
    _disarm_tuners()
    sys.argv = [script]
    sys.path.insert(0, os.path.dirname(script))
    try:
        runpy.run_path(script, run_name="__main__")
    except _TuningBegins:
        pass
    except (Exception, SystemExit) as error:
        if isinstance(error, SystemExit) and not error.code:
            return
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == script]
        where = f", line {lines[-1]}" if lines else ""
        raise Refused(f"{script}{where}: {last_line(error)}") from None


def _disarm_tuners() -> None:
    def stop(*arguments: Any, **options: Any) -> None:
        raise _TuningBegins

    if ansor := sys.modules.get("tvm.auto_scheduler"):
        ansor.SearchTask.tune = ansor.TaskScheduler.tune = ansor.LocalRPCMeasureContext.__init__ = stop
        make_task = ansor.SearchTask.__init__

        @functools.wraps(make_task)
        def with_no_gpu(*arguments: Any, **options: Any) -> None:
            if len(arguments) < 8 and options.get("hardware_params") is None:
                options["hardware_params"] = ansor.HardwareParams(*_HARDWARE)
            make_task(*arguments, **options)

        ansor.SearchTask.__init__ = with_no_gpu
    if autotvm := sys.modules.get("tvm.autotvm"):
        autotvm.tuner.Tuner.tune = stop
