"""Watching a script use TVM: its schedules, rules, operators, target and PassContext."""

import inspect
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tvm
from tvm import relax, s_tir, te
from tvm.s_tir import dlight, meta_schedule
from tvm.script import tirx as T

from repro.compilers.tvm.capture.lineage import (
    Lineage,
    Origin,
    block_names,
    functions_by_name,
    stem_of,
    steps_on,
)
from repro.compilers.tvm.capture.patching import Original, is_same_error, patch
from repro.compilers.tvm.capture.settings import Settings, is_cuda, is_gpu
from repro.compilers.tvm.ir.nodes import Node, has_threads, kind
from repro.isolate.serving import leave_note
from repro.model.primitives import EXPANDED, PRIMITIVES


@dataclass(frozen=True)
class FailedCall:
    """A call that did not return: a primitive on a schedule, or a dlight `rule` on a function."""

    subject: Node
    op: str
    arguments: dict[str, Any]
    rule: str | None = None


class _StopScript(BaseException):
    """Ends a script just before the call that an earlier run did not survive."""


class ScriptRecorder:
    """Records how a script schedules. It patches TVM for the rest of the process, at a fixed cost a call."""

    def __init__(self, stop_at: int | None) -> None:
        self.lineage = Lineage()
        self._stop_at, self._started = stop_at, time.monotonic()
        self._calls = self._depth = 0
        self._failed: tuple[BaseException, FailedCall] | None = None
        self._target: Node = None
        self._context: Node = None
        self._built_with: Settings | None = None
        self._watch_schedules()
        self._watch_tuning()
        self._watch_settings()
        self._watch_operators()

    def stop(self) -> None:
        """Stop recording, since later calls are not the script's."""
        self._depth += 1

    def attempt_that_raised(self, error: BaseException) -> FailedCall | None:
        return self._failed[1] if self._failed and is_same_error(error, self._failed[0]) else None

    def settings(self, names: dict[str, Any]) -> Settings:
        """Return those of the script's last GPU build, or else the last that it entered or named."""
        target = next(filter(is_cuda, (self._target, *reversed(names.values()))), None)
        return self._built_with or Settings(target, self._context)

    def _watch_schedules(self) -> None:
        def construct(original: Original, schedule: Node, *args: Any, **kwargs: Any) -> None:
            original(schedule, *args, **kwargs)
            self.lineage.begin(schedule, schedule.mod)

        def copy(original: Original, schedule: Node) -> Node:
            made = original(schedule)
            if schedule in self.lineage.started_from:
                self.lineage.started_from[made] = self.lineage.started_from[schedule]
            return made

        def primitive(original: Original, *args: Any, **kwargs: Any) -> Any:
            def attempt() -> FailedCall:
                given = inspect.signature(original).bind(*args, **kwargs).arguments
                return FailedCall(args[0], original.__name__, dict(given))

            return self._watched(lambda: original(*args, **kwargs), attempt)

        def apply_rule(
            original: Original, rule: Node, func: Node, target: Node, *args: Any, **kwargs: Any
        ) -> Any:
            self._note_target(target)
            attempt = FailedCall(func, "apply_dlight", {"rule": kind(rule)}, f"dlight.gpu.{kind(rule)}")
            found = self._watched(lambda: original(rule, func, target, *args, **kwargs), lambda: attempt)
            for schedule in found if isinstance(found, list) else filter(None, [found]):
                self.lineage.chosen_by_tvm[schedule] = len(schedule.trace.insts)
            return found

        patch(s_tir.Schedule, "__init__", construct)
        patch(s_tir.Schedule, "copy", copy)
        for op in PRIMITIVES.keys() - EXPANDED:
            if hasattr(s_tir.Schedule, op):
                patch(s_tir.Schedule, op, primitive)
        for rule in vars(dlight.gpu).values():
            if inspect.isclass(rule) and "apply" in vars(rule):
                patch(rule, "apply", apply_rule)

    def _watched(self, call: Callable[[], Any], attempt: Callable[[], FailedCall]) -> Any:
        if self._depth:
            return call()
        self._calls += 1
        self._depth += 1
        try:
            if self._calls == self._stop_at:
                raise _StopScript
            leave_note([self._calls, time.monotonic() - self._started])
            return call()
        except (Exception, _StopScript) as error:
            self._failed = error, attempt()
            raise
        finally:
            self._depth -= 1
            leave_note(None)  # a crash from here on is not this call's

    def _watch_tuning(self) -> None:
        """Patch MetaSchedule and the scheduling passes, whose schedules are made unseen in C++."""

        def given_a_module(original: Original, owner: Node, *args: Any, **kwargs: Any) -> Any:
            module = args[0] if args else kwargs.get("mod")
            if kind(module) in ("IRModule", "PrimFunc"):
                is_module = kind(module) == "IRModule"
                self.lineage.tuned += functions_by_name(module).values() if is_module else [module]
            return original(owner, *args, **kwargs)

        def scheduling_pass(original: Original, *args: Any, **kwargs: Any) -> Node:
            real, folder = original(*args, **kwargs), args[0] if args else kwargs.get("work_dir")

            def transform(module: Node, context: Node) -> Node:
                before, after = functions_by_name(module), real(module)
                self._note_replaced(before, functions_by_name(after), folder)
                return after

            return tvm.transform.module_pass(transform, opt_level=0, name=real.info.name)

        patch(meta_schedule.TuneContext, "__init__", given_a_module)
        patch(meta_schedule.Database, "query_schedule", given_a_module)
        patch(relax.transform, "MetaScheduleApplyDatabase", scheduling_pass)
        patch(s_tir.transform, "DefaultGPUSchedule", scheduling_pass)

    def _note_replaced(self, before: dict[str, Node], after: dict[str, Node], folder: str | None) -> None:
        database = meta_schedule.Database.current()
        if database is None and folder:
            database = meta_schedule.database.JSONDatabase(work_dir=folder, allow_missing=False)
        for name, function in after.items():
            if name in before and has_threads(function) and not has_threads(before[name]):
                task = meta_schedule.tune_context._normalize_mod(before[name])
                record = database and database.query_tuning_record(task, tvm.target.Target.current(), name)
                steps = steps_on(record.trace) if record else None
                self.lineage.replaced[function.body] = Origin(before[name], steps, by_tvm=True)

    def _watch_settings(self) -> None:
        def enter_target(original: Original, target: Node) -> Any:
            self._note_target(target)
            return original(target)

        def enter_context(original: Original, context: Node) -> Any:
            self._context = self._context if _is_called_by_tvm() else context
            return original(context)

        def bind_target(original: Original, target: Node) -> Any:
            if is_gpu(target):
                self._built_with = Settings.current(target)
            return original(target)

        patch(tvm.target.Target, "__enter__", enter_target)
        patch(tvm.transform.PassContext, "__enter__", enter_context)
        patch(tvm.tirx.transform, "BindTarget", bind_target)

    def _note_target(self, target: Node) -> None:
        self._target = target if is_cuda(target) else self._target

    def _watch_operators(self) -> None:
        def define(original: Original, *args: Any, **kwargs: Any) -> Any:
            made = original(*args, **kwargs)
            if not _is_called_by_tvm():
                tensor = made if kind(made) == "Tensor" else made[0]
                self.lineage.blocks_of_user.add(stem_of(str(tensor.op.name)))
            return made

        def create(original: Original, *args: Any) -> Node:
            function = original(*args)
            self.lineage.blocks_of_tvm.update(map(stem_of, block_names(function)))
            return function

        def parse(original: Original, *args: Any, **kwargs: Any) -> Node:
            parsed = original(*args, **kwargs)
            if inspect.isfunction(args[0]) and args[0].__module__.startswith("tvm."):
                self.lineage.bodies_of_tvm.add(parsed.body)
            return parsed

        patch(sys.modules[T.prim_func.__module__], "parse", parse)
        patch(te, "compute", define)
        patch(te, "extern", define)
        patch(te.operation._ffi_api, "CreatePrimFunc", create)


def _is_called_by_tvm() -> bool:
    """Whether TVM itself called the patched function. Only a replacement may ask, and directly."""
    return str(sys._getframe(3).f_globals.get("__name__")).startswith("tvm.")
