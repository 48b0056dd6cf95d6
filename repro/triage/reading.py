"""Triage's entry point: read each file, then decide what shows only across trials, tasks and files."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from repro.model.errors import InputError
from repro.triage.finding import BadInput, Finding, Task
from repro.triage.logs import ParsedLogs, TimedTrial, grouped
from repro.triage.merging import (
    merge_console_into_records,
    merge_database_into_logs,
    merge_worker_errors_into_trials,
)
from repro.triage.readers.scan import FileScanner
from repro.triage.roles import ENDED_WHILE_BROKEN
from repro.triage.rules import log_rules
from repro.triage.schedules import knobs_of, threads_per_block
from repro.triage.text.source import STDIN, NotALog, files_under

_SAME_RUN_SECONDS = 3600  # between the starts of one run's tasks
_SMALL_BLOCK = 64
_TOO_MANY_TO_BE_CHANCE = 8


def read_logs(paths: Sequence[str], *, for_replay: bool = False) -> ParsedLogs:
    """Read the logs at `paths`. Files that are not logs are skipped; raise InputError if all are."""
    logs = ParsedLogs(for_replay)
    files = {os.path.realpath(file): file for path in paths for file in files_under(path)}
    for file in files.values():
        try:
            FileScanner(file, logs).run()
            logs.files.append(file)
        except NotALog as error:
            logs.skipped.append(BadInput(file, None, str(error)))
    if not logs.files:
        causes = [f"{'standard input' if p.file == STDIN else p.file}: {p.reason}" for p in logs.skipped]
        raise InputError("; ".join(causes[:3]) + (f"; and {len(causes) - 3} more" if causes[3:] else ""))
    order = {file: position for position, file in enumerate(logs.files)}
    logs.findings.sort(key=lambda finding: (order.get(finding.file, 0), finding.line))
    _number_runs(list(logs.tasks.values()))
    merge_database_into_logs(logs)
    _link_across_tasks(logs.timeline)
    merge_worker_errors_into_trials(logs)
    merge_console_into_records(logs)
    _drop_uninformative(logs)
    _judge_invalid_ptx(logs)
    _judge_failed_runs(logs)
    _add_context(logs)
    return logs


def _number_runs(tasks: list[Task]) -> None:
    """Number each work directory's runs across its task logs, since a later run may have other tasks.

    A run begins when task 0 is initialised. Tasks whose logs have no times keep the count of their own file.
    """
    for together in grouped((task for task in tasks if task.started), lambda task: task.location):
        starts = sorted({task.started for task in together if task.number == 0})
        for task in together:
            task.run = max(task.run, bisect_right(starts, task.started))


def _add_context(logs: ParsedLogs) -> None:
    """Say where to look for a missing offender, and that a config is not to blame for a fork."""
    has_suspects = any(finding.task and finding.suspect for finding in logs.findings)
    for finding in logs.findings:
        if has_suspects and not finding.task and finding.breaks_context and finding.during_tuning:
            finding.advice = (
                "One of the failed trials in this input caused it, unless the run died before recording it."
            )
        elif finding.fault == "init_after_fork" and finding.task:
            finding.reason = "The config is not at fault: " + (
                "the template asked the device for an attribute, such as its compute version, in a builder "
                "that was forked after CUDA had been used."
                if "device query" in finding.traits
                else "its process was forked after CUDA had been used."
            )
        elif finding.role == "victim" and finding.after is None:
            finding.advice = (
                "The trial that broke the CUDA context is not in this input. Tasks share one runner, so it "
                "is in the log of the task measured just before: triage the whole work directory, with "
                "every logs/*task_N_*.log."
                if finding.task and finding.task.tool == "MetaSchedule"
                else "An earlier trial, not in this input, caused it: triage the tuner's record file."
            )


def _drop_uninformative(logs: ParsedLogs) -> None:
    """Drop warnings about failed trials if the trials are here, and vague lines beside a clear error."""
    has_trials = any(f.task for f in logs.findings)
    has_records = any(f.task and f.task.from_records for f in logs.findings)
    clear = {f.file for f in logs.findings if not f.is_vague and f.rule is not log_rules.REJECTED}
    logs.drop(
        {
            f
            for f in logs.findings
            if (f.is_vague and f.file in clear)
            or (has_trials and f.rule is log_rules.FAILURES_ELSEWHERE)
            or (has_records and f.rule is log_rules.NOTHING_RAN)
        }
    )


def _link_across_tasks(timeline: list[TimedTrial]) -> None:
    """Link victims to an offender in the task measured before, since MetaSchedule's tasks share a runner."""
    for trials in grouped(timeline, lambda timed: timed.task.location if timed.time else timed.task.file):
        if trials[0].time:
            # The first round measures the tasks in order, and logs them all within seconds.
            trials.sort(key=lambda timed: (timed.time, timed.task.number or 0))
        offender, since = None, ""
        for time, task, finding in trials:
            if task.started > since:  # a run initialises all its tasks before it measures any
                offender = None
            if finding is not None and finding.role == "offender" and finding.breaks_context:
                offender, since = finding, time or task.started
                continue
            follows = offender is not None and offender.task is not None and _same_run(offender.task, task)
            if finding is not None and follows and finding.after is None:
                _link(finding, offender)
            if finding is None or finding.rule is log_rules.WORKER_ENDED or finding.fault == "timeout":
                offender = None


def _link(finding: Finding, offender: Finding | None) -> None:
    if offender is not None and finding.role == "victim" and finding.fault == offender.fault:
        finding.after = offender
    elif finding.rule is log_rules.WORKER_ENDED and finding.role == "unknown":
        finding.after, finding.suspect = offender, False
        finding.reason = ENDED_WHILE_BROKEN


def _same_run(one: Task, other: Task) -> bool:
    try:
        apart = datetime.fromisoformat(one.started) - datetime.fromisoformat(other.started)
    except ValueError:  # a log without its first lines
        return True
    return abs(apart.total_seconds()) < _SAME_RUN_SECONDS


def _by_run(logs: ParsedLogs, is_wanted: Callable[[Finding], bool]) -> Iterator[tuple[list[Finding], bool]]:
    """Yield the wanted failed trials of each run and target, and whether any trial there succeeded."""
    ran = {task.run_key for task in logs.tasks.values() if task.has_result}
    wanted = ((f.task.run_key, f) for f in logs.findings if f.task and is_wanted(f))
    for keyed in grouped(wanted, lambda each: each[0]):
        yield [finding for _, finding in keyed], keyed[0][0] in ran


def _judge_invalid_ptx(logs: ParsedLogs) -> None:
    """Decide whether invalid PTX is from a wrong architecture or from too much shared memory."""
    for findings, some_ran in _by_run(logs, lambda finding: finding.fault == "invalid_ptx"):
        if some_ran:
            _blame_resources(findings)
        elif len(findings) > 1:
            _blame_environment(findings)
        else:
            findings[0].suspect = True
            findings[0].reason = "With one trial, the cause may be a wrong `arch` or a config over a limit."


def _blame_resources(findings: list[Finding]) -> None:
    for finding in findings:
        finding.role, finding.suspect, finding.blame = "offender", True, "schedule"
        finding.reason = "Other configs run, so these ask for too many resources, most often shared memory."
        finding.advice = "The tuner skips these configs. To reject them sooner, set the target's limits."


def _blame_environment(findings: list[Finding]) -> None:
    threads = [threads_per_block(knobs_of(finding.schedule) or {}) for finding in findings[:100]]
    most = max((count or _SMALL_BLOCK + 1 for count in threads), default=0)
    tiny = f", even tiny ones (at most {most} threads a block)" if most <= _SMALL_BLOCK else ""
    reason = f"Every config fails{tiny}. That points at the architecture or the toolchain, not at resources."
    for finding in findings:
        finding.blame, finding.reason = "environment", reason
        finding.advice = (
            "Set the target's `arch` to that of the device that runs the kernels (over RPC, the remote one), "
            "and build with a CUDA toolkit no newer than its driver."
        )


def _judge_failed_runs(logs: ParsedLogs) -> None:
    """Clear the offenders of a run in which every trial failed on the device, with no message."""
    for findings, some_ran in _by_run(logs, lambda finding: finding.rule is log_rules.RUN_FAILED):
        if not some_ran and len(findings) >= _TOO_MANY_TO_BE_CHANCE:
            for finding in findings:
                finding.role, finding.after = "unknown", None
                finding.reason = "No trial ran, so suspect the device, its `arch` or the toolchain."
