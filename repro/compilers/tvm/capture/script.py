"""The handler of CaptureScript: run a script or read a model, and describe what that leaves."""

import contextlib
import dataclasses
import io
import itertools
import json
import linecache
import re
import sys
import traceback
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tvm
from tvm import s_tir

from repro.compilers.tvm.capture.builds import BuildWatcher
from repro.compilers.tvm.capture.choosing import left_beside, left_in
from repro.compilers.tvm.capture.describing import Describer
from repro.compilers.tvm.capture.lineage import module_of
from repro.compilers.tvm.capture.models import is_model
from repro.compilers.tvm.capture.recording import ScriptRecorder
from repro.compilers.tvm.graph.importing import ImportWatcher, allow_pytorch, load_model
from repro.compilers.tvm.graph.service import keep
from repro.compilers.tvm.ir.nodes import Node, describe, kind
from repro.compilers.tvm.messages.capture import Captured, CaptureScript, Failure, Function
from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.serving import announce
from repro.model.arrays import pack
from repro.model.errors import InputError, own_frames
from repro.model.formats import FORMATS

# MetaSchedule's rules are C++, so an error of theirs comes out of the Python function that ran them.
_RUNS_RULES = ("apply", "generate_design_space", "pre_tuning", "generate_measure_candidates")
_REFUSAL = re.compile(r"(?i)unsupported|not (yet |currently )?(supported|implemented)|NotImplemented")


def capture(request: CaptureScript) -> Captured:
    allow_pytorch()
    recorder, stderr, imports = ScriptRecorder(request.stop_at), io.StringIO(), ImportWatcher()
    keeping = request.keeping
    watcher = BuildWatcher(recorder.lineage, imports.imported, keeping is None or keeping.is_fused)
    announce("schedule")
    raised: BaseException | None = None
    if request.source is None:
        names = {"mod": _module_in(Path(request.path))}
        if isinstance(names["mod"], Failure):
            return Captured(failures=[names["mod"]])
    else:
        names = vars(_as_main(request.path, request.source))
        try:
            with contextlib.redirect_stderr(stderr):
                exec(compile(request.source, request.path, "exec", dont_inherit=True), names)
        except BaseException as error:
            raised = None if isinstance(error, SystemExit) and not error.code else error
    recorder.stop()
    watcher.stop()
    if raised is not None:
        is_of_a_call = recorder.attempt_that_raised(raised) and not watcher.unbuilt
        if is_of_a_call or not watcher.explain(raised):
            return _failure(raised, recorder, watcher, request.path, stderr.getvalue())
    announce("schedule")
    left = _left(names, recorder, watcher) if raised is None else None
    captured, modules = _described(left, names, recorder, watcher)
    captured = dataclasses.replace(captured, sizes=_requested_sizes(names), inputs=_requested_inputs(names))
    if keeping is None:
        return captured
    if imports.imported and (watcher.given is not None or any(each and is_model(each) for each in modules)):
        announce("schedule")
        whole = keep(
            imports.imported[-1],
            left if kind(left) == "IRModule" else watcher.given,
            Path(request.path) if request.source is None else None,
            Path(keeping.folder),
            captured.sizes | keeping.sizes,
            captured.inputs | keeping.inputs,
        )
        captured = dataclasses.replace(captured, whole=whole)
    return _with_module(captured, modules, Path(keeping.folder)) if keeping.module else captured


def _left(names: dict[str, Any], recorder: ScriptRecorder, watcher: BuildWatcher) -> Node | None:
    """Return what the script left to be checked, and did not build."""
    builds, lineage = watcher.builds, recorder.lineage
    return left_beside(builds, names, lineage) if builds else left_in(names, lineage)


def _described(
    left: Node | None, names: dict[str, Any], recorder: ScriptRecorder, watcher: BuildWatcher
) -> tuple[Captured, list[Node]]:
    """Describe each function that the script built for a GPU or left. Also return their modules."""
    lineage, builds = recorder.lineage, watcher.builds
    describers = [Describer(lineage, build.settings) for build in builds]
    parts = [Captured(describer.built(build)) for describer, build in zip(describers, builds, strict=True)]
    if left is not None or watcher.unbuilt:
        unbuilt = watcher.unbuilt if left is None else None
        describers.append(Describer(lineage, unbuilt.settings if unbuilt else recorder.settings(names)))
        parts.append(describers[-1].functions_of(unbuilt.module if unbuilt else left))
    functions: dict[str, Function] = {}
    for function in {str(each): each for part in parts for each in part.functions}.values():
        numbered = (f"{function.name}_{number}" for number in itertools.count(2))
        name = next(name for name in itertools.chain([function.name], numbered) if name not in functions)
        functions[name] = dataclasses.replace(function, name=name)
    met = [*watcher.failures, *(each for part in parts for each in part.failures)]
    failures = list({each.name: each for each in met}.values())
    if not functions and not failures:
        raise InputError("the script builds no function for a GPU")
    # A module that is built twice counts once.
    modules = {str(part): describer.module for part, describer in zip(parts, describers, strict=True)}
    return Captured(list(functions.values()), failures), list(modules.values())


def _with_module(captured: Captured, modules: list[Node], folder: Path) -> Captured:
    """Save the script's module in `folder`. Several modules of TIR alone need no file, and get none."""
    if any(each is None for each in modules):
        raise InputError("the script builds a model that is lowered already: leave it in `mod` before that")
    if len(modules) != 1:
        if any(map(is_model, modules)):
            why = "the script builds a model and other modules too: let it build only the one to fix"
            raise InputError(why)
        return captured
    (path := folder / "module.json").write_text(tvm.ir.save_json(modules[0]))
    return dataclasses.replace(captured, module=str(path), is_model=is_model(modules[0]))


def _as_main(path: str, source: str) -> types.ModuleType:
    """Make the script `__main__`, where pickling and TVMScript's parser look for its classes and lines."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = path
    linecache.cache[path] = len(source), None, source.splitlines(keepends=True), path
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    return main


def _failure(
    error: BaseException, recorder: ScriptRecorder, watcher: BuildWatcher, path: str, stderr: str
) -> Captured:
    frames = traceback.extract_tb(error.__traceback__)
    message, place = describe(error), _place(error, path)
    if isinstance(error, SystemExit) and stderr.strip():  # as argparse ends
        message += f", after it printed: {stderr.strip().splitlines()[-1]} (a script is given no arguments)"
    describer = Describer(recorder.lineage, recorder.settings({}))
    if attempt := recorder.attempt_that_raised(error):
        with contextlib.suppress(Exception):  # its arguments cannot be written down
            module = watcher.raised_on or module_of(attempt.subject)
            function, is_part = describer.attempted(attempt), len(module.functions) > 1
            return Captured([function], error=message, place=place, rule=attempt.rule, is_part=is_part)
    rule = attempt.rule if attempt else None
    return Captured(error=message, place=place, rule=rule, in_metaschedule=_is_metaschedules(error, frames))


def _is_metaschedules(error: BaseException, frames: traceback.StackSummary) -> bool:
    last = next((frame for frame in reversed(frames) if frame.filename.endswith(".py")), None)
    if last is None or "/s_tir/meta_schedule/" not in last.filename:
        return False
    is_failed_check = isinstance(error, tvm.error.InternalError) and last.name in _RUNS_RULES
    return is_failed_check or isinstance(error, s_tir.ScheduleError)


def _place(error: BaseException, path: str) -> str:
    """Return the script's line that raised, and the innermost one in any other file of the user's."""
    frames = own_frames(error)
    lines = [frame.lineno for frame in frames if frame.filename == path] or [getattr(error, "lineno", None)]
    place = f"{path}, line {lines[-1]}" if lines[-1] else path
    if frames and frames[-1].filename != path:
        return f"{place}, in {frames[-1].filename}, line {frames[-1].lineno}"
    return place


def _requested_sizes(names: Mapping[str, Any]) -> dict[str, list[int | float]]:
    found = {}
    for name, given in _table(names, "repro_sizes").items():
        row = np.atleast_1d(list(given) if isinstance(given, Iterable) else given)
        if row.ndim != 1 or not row.size or row.dtype.kind not in "iuf":
            raise InputError(f"repro_sizes[{name!r}] must be a number, or a list of numbers")
        found[name] = row.tolist()
    return found


def _requested_inputs(names: Mapping[str, Any]) -> dict[str, Plain]:
    """Read `repro_inputs`. Each becomes the fields of Values, or a packed array with its dtype and shape."""
    found: dict[str, Plain] = {}
    for name, given in _table(names, "repro_inputs").items():
        if isinstance(given, range) and given and given.step == 1:
            found[name] = {"low": given[0], "high": given[-1]}
        elif type(given).__name__ == "Values":
            found[name] = {field: getattr(given, field) for field in given.__struct_fields__}
        else:
            array = np.asarray(given.numpy() if hasattr(given, "numpy") else given)
            if array.dtype.kind not in "biuf" and "float" not in str(array.dtype):
                raise InputError(f"repro_inputs[{name!r}] must be an array of numbers, or a range")
            found[name] = {"packed": pack(array), "shape": list(array.shape), "dtype": str(array.dtype)}
    return found


def _table(names: Mapping[str, Any], variable: str) -> Mapping[str, Any]:
    table = names.get(variable, {})
    if not isinstance(table, Mapping) or not all(isinstance(name, str) for name in table):
        raise InputError(f"`{variable}` must be a dictionary whose keys are names")
    return table


def _module_in(path: Path) -> Node | Failure:
    """Load a model's file as an IRModule or a PrimFunc, or return the importer's error on a valid model.

    It raises InputError for a file that cannot be read, and for a model that the importer refuses.
    """
    if path.suffix.lower() not in FORMATS:
        return _saved_by_tvm(path)
    model = load_model(path)
    try:
        return model.to_relax()
    except Exception as error:
        message = describe(error)
    if why := model.why_invalid():
        raise InputError(f"neither {model.title} nor TVM takes this model: {why[:600]}")
    if _REFUSAL.search(message):
        raise InputError(f"TVM's {model.importer} does not take this model: {message[:600]}")
    return Failure(model.importer, message, model.importer, kind="importer")


def _saved_by_tvm(path: Path) -> Node:
    try:
        loaded = tvm.ir.load_json((raw := path.read_bytes()).decode(json.detect_encoding(raw)))
    except Exception as error:
        raise InputError(
            f"TVM {tvm.__version__} cannot load it, and may not have saved it: {describe(error)[:300]}"
        ) from None
    if kind(loaded) not in ("IRModule", "PrimFunc"):
        raise InputError(f"it holds a {kind(loaded)}; an IRModule or a PrimFunc is needed")
    return loaded
