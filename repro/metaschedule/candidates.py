"""Finding the task and the trace of a candidate that a builder or a runner is given."""

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from tvm.s_tir import meta_schedule

from repro.compilers.tvm.ir.nodes import script_of
from repro.compilers.tvm.lowering.printed_trace import steps_from_printed
from repro.model.case import Case, Target
from repro.model.errors import InputError
from repro.model.step import Step
from repro.model.verdict import Stage
from repro.model.workloads import TVMScript


@dataclass(frozen=True)
class Candidate:
    context: Any  # the task's TuneContext
    schedule: Any

    @property
    def task(self) -> str:
        return str(self.context.task_name)

    def workload(self) -> TVMScript:
        (function,) = self.context.mod.functions.values()
        return TVMScript(script_of(function.with_attr("global_symbol", "main")))

    def case(self, failed_at: Stage | None = None) -> Case:
        """Return the candidate as a Case. TVM uses the target's `arch` only to lower, not to compile."""
        target = self.context.target
        if target.kind.name != "cuda":
            raise InputError(f"cases are for CUDA, and the target is {target.kind.name}")
        printed = [str(line) for line in self.schedule.trace.as_python()]
        try:
            steps = msgspec.convert(steps_from_printed(printed), tuple[Step, ...])
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from None
        arch = str(target.attrs.get("arch", "native")) if failed_at == "lower" else "native"
        return Case(self.workload(), steps, Target(arch))


class TuningRun:
    """The MetaSchedule run that is calling the builder or runner. It has no tasks if none is.

    TVM hands a builder only the scheduled module, and a runner only a file. A measure callback gets
    the trace too late to fail a candidate. So the scheduler is taken from the callers' frames.
    """

    def __init__(self) -> None:
        self.work_dir: Path | None = None
        self._tasks: list[Any] = []
        frame = inspect.currentframe()
        while frame is not None:
            if frame.f_code is meta_schedule.TaskScheduler.tune.__code__:
                self._tasks = list(frame.f_locals["self"].tasks_)
            elif frame.f_code is meta_schedule.tune_tasks.__code__:
                self.work_dir = Path(frame.f_locals["work_dir"])
                break
            frame = frame.f_back

    def scheduled_as(self, module: Any) -> Candidate | None:
        for task in self._tasks:
            for candidate in task.measure_candidates or ():
                if candidate.sch.mod.same_as(module):
                    return Candidate(task.ctx, candidate.sch)
        return None

    def built_into(self, artifact: str) -> Candidate | None:
        for task in self._tasks:
            pairs = zip(task.measure_candidates or (), task.builder_results or (), strict=False)
            for candidate, built in pairs:
                if built.artifact_path == artifact:
                    return Candidate(task.ctx, candidate.sch)
        return None
