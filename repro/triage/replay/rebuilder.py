"""Rebuilding a trial's logged schedule as Cases for the installed TVM."""

import json
import os
import zlib
from dataclasses import dataclass

import msgspec

from repro.compilers.tvm.lowering.printed_trace import steps_from_printed
from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.record import release_order
from repro.model.step import Step
from repro.model.workloads import TVMScript
from repro.triage.finding import Task, Trial
from repro.triage.logs import ParsedLogs
from repro.triage.readers.scan import FileScanner
from repro.triage.replay.autotvm import case_from_knobs, case_from_record
from repro.triage.replay.graph import load_workload
from repro.triage.replay.graph_script import function_script
from repro.triage.replay.json_trace import steps_from_json
from repro.triage.replay.printed_script import is_before_tirx, modernised, split_printed
from repro.triage.schedules import knobs_of
from repro.triage.text.source import NotALog

ALIGNED_SINCE = (0, 25)
_NOT_CUDA = "it was tuned for a target other than CUDA"
_NEEDS_ANSOR = "only a TVM up to 0.19 has Ansor. Name the Python that you tuned with in --tvm-python"


@dataclass(frozen=True)
class Rebuilt:
    cases: tuple[Case, ...]  # a later one is tried if the first is rejected, or does not fail
    is_old: bool  # its TVM declared shared arrays with no alignment
    assumed: tuple[str, ...] = ()


class Rebuilder:
    def __init__(self, logs: ParsedLogs) -> None:
        self._logs = logs
        self._workloads: dict[Task, tuple[TVMScript, bool]] = {}

    def rebuild(self, trial: Trial) -> Rebuilt:
        """Return the trial's cases, or raise InputError with the reason why it cannot be replayed."""
        if trial.task and trial.task.tool == "Ansor":
            is_record = trial.schedule is not None and trial.schedule.form == "ansor record"
            raise InputError(_NEEDS_ANSOR if is_record else "only Ansor's record file holds its steps")
        if trial.schedule is None or trial.task is None:
            raise InputError("the text does not hold its schedule")
        text = trial.schedule.text
        try:
            match trial.schedule.form:
                case "task log":
                    return _from_task_log(trial.task, text)
                case "database":
                    return self._from_database(trial.task, text)
                case "autotvm record":
                    case, assumed = case_from_record(json.loads(text), knobs_of(trial.schedule) or {})
                case _:
                    case, assumed = case_from_knobs(knobs_of(trial.schedule) or {})
            return Rebuilt((case,), is_old=True, assumed=assumed)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
            raise InputError("its record does not have the form that its tuner writes") from None

    def _from_database(self, task: Task, text: bytes) -> Rebuilt:
        index, (trace, _, target, _) = json.loads(text)
        if target is not None and "cuda" not in str(target):
            raise InputError(_NOT_CUDA)
        if task not in self._workloads:
            module, version = load_workload(self._encoded_workload(task.file, index))
            is_old = version[:1].isdigit() and release_order(version) < ALIGNED_SINCE
            self._workloads[task] = TVMScript(function_script(module)), is_old
        workload, is_old = self._workloads[task]
        return Rebuilt((Case(workload, steps_from_json(trace), scheduled_by_tvm=True),), is_old)

    def _encoded_workload(self, records: str, index: int) -> bytes:
        known = self._logs.workloads
        folder, name = os.path.split(records)
        beside = os.path.join(folder, name.replace("tuning_record", "workload"))
        plain = beside.removesuffix(".gz")
        candidates = [records, beside, plain, f"{plain}.gz"]
        if not any(file in known for file in candidates):
            # Only the records were named, and TVM keeps their workloads next to them.
            for sibling in filter(os.path.isfile, dict.fromkeys(candidates[1:] if beside != records else [])):
                aside = ParsedLogs(for_replay=True)
                try:
                    FileScanner(sibling, aside).run()
                except NotALog:
                    continue
                known |= aside.workloads
        in_folder = [file for file in known if os.path.dirname(file) == folder] or list(known)
        file = next((f for f in candidates if f in known), in_folder[0] if len(in_folder) == 1 else None)
        if file is None:
            raise InputError("its workload is in database_workload.json, which is not here")
        if not known[file].get(index):
            raise InputError(f"workload {index} is missing from {os.path.basename(file)}, or unreadable")
        return zlib.decompress(known[file][index])


def _from_task_log(task: Task, printed: bytes) -> Rebuilt:
    """Rebuild from the task's module and trace, which can be shrunk, and from the scheduled module."""
    scheduled, trace = split_printed(printed)
    if "T.parallel(" in scheduled and "thread_binding" not in scheduled:
        raise InputError(_NOT_CUDA)
    cases, refusals = [], []
    if task.module and trace:
        try:
            workload = TVMScript(modernised(split_printed(zlib.decompress(task.module))[0]))
            steps = msgspec.convert(steps_from_printed(trace), tuple[Step, ...])
            cases.append(Case(workload, steps, scheduled_by_tvm=True))
        except (InputError, msgspec.ValidationError) as refusal:
            refusals.append(str(refusal))
    try:
        cases.append(Case(TVMScript(modernised(scheduled)), scheduled_by_tvm=True))
    except InputError as refusal:
        refusals.append(str(refusal))
    if not cases:
        raise InputError(refusals[0])
    return Rebuilt(tuple(cases), is_before_tirx(printed))
