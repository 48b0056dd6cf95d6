"""Running the user's tuning script for the tasks that it registers, and no further."""

from __future__ import annotations

import functools
import os
import runpy
import sys
import traceback
from typing import Any

from .errors import Refused, last_line

# Ansor asks a GPU for these unless it is given them. They steer only its search.
_HARDWARE = (-1, 16, 64, 48 << 10, (1 << 31) - 1, 1024, 8, 32)


class _TuningBegins(BaseException):
    """Not an Exception, so that the script's own handlers let it through."""


def run(script: str) -> None:
    """As the main program, since many scripts make their tasks there. It ends where tuning would begin."""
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
