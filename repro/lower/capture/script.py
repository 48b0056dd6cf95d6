"""The handler of CaptureScript: run a script as Python would, and describe what it leaves."""

import contextlib
import dataclasses
import io
import itertools
import linecache
import sys
import traceback
import types
from pathlib import Path
from typing import Any

import tvm
from tvm import s_tir

from repro.isolate.serving import announce
from repro.lower.capture.builds import BuildWatcher
from repro.lower.capture.choosing import left_beside, left_in
from repro.lower.capture.describing import Describer
from repro.lower.capture.recording import Recorder
from repro.lower.capture.wishes import wished_inputs, wished_sizes
from repro.lower.ir import describe
from repro.model.errors import InputError
from repro.model.messages.capture import Captured, CaptureScript, Function
from repro.model.raising import own_frames

# MetaSchedule's rules are C++, so an error of theirs comes out of the Python function that ran them.
_RUNS_RULES = ("apply", "generate_design_space", "pre_tuning", "generate_measure_candidates")


def capture(request: CaptureScript) -> Captured:
    recorder, complaints = Recorder(request.stop_at), io.StringIO()
    watcher, has_ended = BuildWatcher(recorder.lineage), True
    main = _as_main(request.path, request.source)
    announce("schedule")
    try:
        with contextlib.redirect_stderr(complaints):
            exec(compile(request.source, request.path, "exec", dont_inherit=True), vars(main))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and not error.code):
            is_of_a_call = recorder.attempt_that_raised(error) and not watcher.unbuilt
            if is_of_a_call or not watcher.explain(error):
                return _failure(error, recorder, request.path, complaints.getvalue())
            has_ended = False
    finally:
        recorder.stop()
        watcher.stop()
    return dataclasses.replace(
        _described(vars(main), recorder, watcher, has_ended),
        sizes=wished_sizes(vars(main)),
        inputs=wished_inputs(vars(main)),
    )


def _described(names: dict[str, Any], recorder: Recorder, watcher: BuildWatcher, has_ended: bool) -> Captured:
    """Each function that the script built for a GPU, and what it left to be checked and did not build."""
    lineage, builds = recorder.lineage, watcher.builds
    parts = [Captured(Describer(lineage, build.settings).built(build)) for build in builds]
    if has_ended:
        left = left_beside(builds, names, lineage) if builds else left_in(names, lineage)
        parts += [Describer(lineage, recorder.settings(names)).functions_of(left)] if left is not None else []
    elif watcher.unbuilt:
        parts.append(Describer(lineage, watcher.unbuilt.settings).functions_of(watcher.unbuilt.module))
    functions: dict[str, Function] = {}
    for function in {str(each): each for part in parts for each in part.functions}.values():
        numbered = (f"{function.name}_{number}" for number in itertools.count(2))
        name = next(name for name in itertools.chain([function.name], numbered) if name not in functions)
        functions[name] = dataclasses.replace(function, name=name)
    met = [*watcher.failures, *(each for part in parts for each in part.failures)]
    failures = list({each.name: each for each in met}.values())
    if not functions and not failures:
        raise InputError("the script builds no function for a GPU")
    return Captured(list(functions.values()), failures)


def _as_main(path: str, source: str) -> types.ModuleType:
    """Pickling and TVMScript's parser look for a script's classes and lines through `__main__`."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = path
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    return main


def _failure(error: BaseException, recorder: Recorder, path: str, complaints: str) -> Captured:
    frames = traceback.extract_tb(error.__traceback__)
    words, place = describe(error), _place(error, path)
    if isinstance(error, SystemExit) and complaints.strip():  # as argparse ends
        words += f", after it printed: {complaints.strip().splitlines()[-1]} (a script is given no arguments)"
    describer = Describer(recorder.lineage, recorder.settings({}))
    if attempt := recorder.attempt_that_raised(error):
        with contextlib.suppress(Exception):  # its arguments cannot be written down
            return Captured([describer.attempted(attempt)], error=words, place=place, rule=attempt.rule)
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
