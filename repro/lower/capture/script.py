"""The handler of CaptureScript: run a script as Python would, and describe what it leaves."""

import contextlib
import io
import linecache
import sys
import traceback
import types
from pathlib import Path
from typing import Any

import tvm
from tvm import s_tir

from repro.isolate.serving import announce
from repro.lower.capture.describing import Describer
from repro.lower.capture.recording import Recorder
from repro.lower.ir import Node, describe
from repro.model.errors import InputError
from repro.model.messages.capture import Captured, CaptureScript
from repro.model.raising import own_frames

_LEFT_IN = {"sch": s_tir.Schedule, "mod": tvm.IRModule, "func": tvm.tirx.PrimFunc}
# MetaSchedule's rules are C++, so an error of theirs comes out of the Python function that ran them.
_RUNS_RULES = ("apply", "generate_design_space", "pre_tuning", "generate_measure_candidates")


def capture(request: CaptureScript) -> Captured:
    recorder, complaints = Recorder(request.stop_at), io.StringIO()
    main = _as_main(request.path, request.source)
    announce("schedule")
    try:
        with contextlib.redirect_stderr(complaints):
            exec(compile(request.source, request.path, "exec", dont_inherit=True), vars(main))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            return _failure(error, recorder, request.path, complaints.getvalue())
    finally:
        recorder.stop()
    left = _left_in(vars(main))
    return Captured(Describer(recorder.lineage, recorder.settings(vars(main))).functions_of(left))


def _as_main(path: str, source: str) -> types.ModuleType:
    """Pickling and TVMScript's parser look for a script's classes and lines through `__main__`."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = path
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    return main


def _left_in(names: dict[str, Any]) -> Node:
    for name, of_type in _LEFT_IN.items():
        if isinstance(names.get(name), of_type):
            return names[name]
    for of_type in _LEFT_IN.values():
        found = {hash(value): name for name, value in names.items() if isinstance(value, of_type)}
        if len(found) == 1:
            return names[found.popitem()[1]]
        if found:
            raise InputError(
                f"the script defines {', '.join(found.values())}: leave one in `sch`, `mod` or `func`"
            )
    raise InputError(
        "the script must leave a tvm.s_tir.Schedule in `sch`, an IRModule in `mod` or a PrimFunc in `func`"
    )


def _failure(error: BaseException, recorder: Recorder, path: str, complaints: str) -> Captured:
    frames = traceback.extract_tb(error.__traceback__)
    words, place = describe(error), _place(error, path)
    if isinstance(error, SystemExit) and complaints.strip():  # as argparse ends
        words += f", after it printed: {complaints.strip().splitlines()[-1]} (a script is given no arguments)"
    describer = Describer(recorder.lineage, recorder.settings({}))
    if attempt := recorder.attempt_that_raised(error):
        with contextlib.suppress(Exception):  # its arguments cannot be written down
            return Captured([describer.attempted(attempt)], words, place, attempt.rule)
    rule = attempt.rule if attempt else None
    return Captured(error=words, place=place, rule=rule, in_metaschedule=_is_metaschedules(error, frames))


def _is_metaschedules(error: BaseException, frames: traceback.StackSummary) -> bool:
    last = next((frame for frame in reversed(frames) if frame.filename.endswith(".py")), None)
    if last is None or "/s_tir/meta_schedule/" not in last.filename:
        return False
    is_failed_check = isinstance(error, tvm.error.InternalError) and last.name in _RUNS_RULES
    return is_failed_check or isinstance(error, s_tir.ScheduleError)


def _place(error: BaseException, path: str) -> str:
    """The script's line, and where that led if it was to another file of the user's."""
    frames = own_frames(error)
    lines = [frame.lineno for frame in frames if frame.filename == path] or [getattr(error, "lineno", None)]
    place = f"{path}, line {lines[-1]}" if lines[-1] else path
    if frames and frames[-1].filename != path:
        return f"{place}, in {frames[-1].filename}, line {frames[-1].lineno}"
    return place
