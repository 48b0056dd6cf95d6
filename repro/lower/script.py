"""Turning a user's script, which leaves a Schedule in `sch`, into a workload and steps."""

import functools
import inspect
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tvm
from tvm import s_tir

from repro.isolate.serving import announce, leave_note
from repro.lower.ir import Node, describe, kind
from repro.lower.printed_trace import lambda_text, steps_from_printed
from repro.model.errors import InputError
from repro.model.messages.lowering import Captured, CaptureScript
from repro.model.primitives import EXPANDED, PRIMITIVES


def capture(request: CaptureScript) -> Captured:
    path, source = request.path, request.source
    recorder = _Recorder()
    namespace: dict[str, Any] = {"__name__": "__main__", "__file__": path}
    sys.argv = [path]
    sys.path.insert(0, str(Path(path).resolve().parent))
    announce("schedule")
    try:
        exec(compile(source, path, "exec"), namespace)
    except BaseException as error:
        if error is recorder.raised and recorder.attempt is not None:
            return recorder.attempt
        if not (isinstance(error, SystemExit) and not error.code):
            lines = [
                frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
            ]
            return Captured(
                error=describe(error), line=lines[-1] if lines else getattr(error, "lineno", None)
            )
    if not isinstance(namespace.get("sch"), s_tir.Schedule):
        raise InputError("the script must leave a tvm.s_tir.Schedule in the variable `sch`")
    return recorder.case_of(namespace["sch"])


class _Recorder:
    """A Schedule forgets its unscheduled function, and its trace lacks the primitive that crashed."""

    def __init__(self) -> None:
        self.attempt: Captured | None = None
        self.raised: BaseException | None = None
        self._origins: list[tuple[Node, Node]] = []
        self._depth = 0
        self._patch("__init__", self._construct)
        self._patch("copy", self._copy)
        for op in PRIMITIVES.keys() - EXPANDED:
            if hasattr(s_tir.Schedule, op):
                self._patch(op, functools.partial(self._apply, op))

    def case_of(self, schedule: Node) -> Captured:
        module = self._origin(schedule)
        if module is None:
            raise InputError(
                "`sch` was not made by s_tir.Schedule(...), so its unscheduled function is unknown"
            )
        name = schedule.func_working_on
        if name is None:
            raise InputError("the module has several functions: choose one with sch.work_on(name)")
        source = module[name.name_hint].with_attr("global_symbol", "main").script()
        return Captured(source, steps_from_printed([str(line) for line in schedule.trace.as_python()]))

    def _origin(self, schedule: Node) -> Node | None:
        return next((module for made, module in self._origins if made.same_as(schedule)), None)

    def _patch(self, name: str, replacement: Callable[..., Any]) -> None:
        original = getattr(s_tir.Schedule, name)

        @functools.wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        setattr(s_tir.Schedule, name, method)

    def _construct(self, original: Callable[..., None], schedule: Node, *args: Any, **kwargs: Any) -> None:
        original(schedule, *args, **kwargs)
        # A copy: primitives rewrite a module in place when they hold the only reference.
        self._origins.append((schedule, tvm.IRModule(dict(schedule.mod.functions.items()))))

    def _copy(self, original: Callable[..., Node], schedule: Node) -> Node:
        copy = original(schedule)
        self._origins.append((copy, self._origin(schedule)))
        return copy

    def _apply(self, op: str, original: Callable[..., Any], schedule: Node, *args: Any, **kwargs: Any) -> Any:
        if self._depth == 0:
            self.attempt = self._case_with(op, original, schedule, args, kwargs)
            leave_note(self.attempt)
        self._depth += 1
        try:
            result = original(schedule, *args, **kwargs)
        except Exception as error:
            self.raised = error
            raise
        finally:
            self._depth -= 1
        if self._depth == 0:
            leave_note(None)  # a crash from here on is not this primitive's
        return result

    def _case_with(
        self, op: str, original: Callable[..., Any], schedule: Node, args: Any, kwargs: Any
    ) -> Captured | None:
        """The case that ends in the call about to be made, if its arguments can be written down."""
        try:
            case = self.case_of(schedule)
            given = inspect.signature(original).bind(schedule, *args, **kwargs).arguments
            outputs = [output for instruction in schedule.trace.insts for output in instruction.outputs]
            arguments = {}
            for name, parameter_kind, _ in PRIMITIVES[op].parameters:
                if name in given and isinstance(given[name], str) and parameter_kind in ("block", "handle"):
                    arguments[name] = f"named_{name}"
                    case.steps.append(
                        {"op": "get_sblock", "args": {"name": given[name]}, "out": [f"named_{name}"]}
                    )
                elif name in given:
                    arguments[name] = _plain(given[name], schedule, outputs)
        except Exception:
            return None
        case.steps.append({"op": op, "args": arguments})
        return case


def _plain(value: Any, schedule: Node, outputs: list[Node]) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if kind(value) in ("SBlockRV", "LoopRV"):
        # TVM's printer numbers every output of the trace in order.
        number = next(i for i, output in enumerate(outputs) if output.same_as(value))
        return f"{'l' if kind(value) == 'LoopRV' else 'b'}{number}"
    if kind(value) in ("list", "tuple", "Array"):
        return [_plain(item, schedule, outputs) for item in value]
    if kind(value) in ("function", "IndexMap"):
        return lambda_text(str(value if kind(value) == "IndexMap" else tvm.tirx.IndexMap.from_func(value)))
    return int(schedule.get(value) if kind(value) == "Var" else value)
