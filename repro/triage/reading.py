"""Triage's entry point: paths in, findings out."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from repro.model.errors import InputError
from repro.triage.catalogue import log_rules
from repro.triage.finding import BadInput, Finding, Task
from repro.triage.logs import ParsedLogs, TimedTrial, TuningRun, grouped, location_of, number_runs, run_of
from repro.triage.merging import (
    merge_console_into_records,
    merge_database_into_logs,
    merge_worker_errors_into_trials,
)
from repro.triage.readers.scan import FileScanner
from repro.triage.roles import ENDED_WHILE_BROKEN
from repro.triage.schedules import knobs_of, threads_per_block
from repro.triage.text.source import STDIN, NotALog, files_under


def read_logs(paths: Sequence[str], *, for_replay: bool = False) -> ParsedLogs:
    """Files that are no logs are skipped and listed; InputError if all are."""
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
    _correlate(logs)
    return logs


_SAME_RUN_SECONDS = 3600  # between the starts of one run's tasks
_SMALL_BLOCK = 64
_TOO_MANY_TO_BE_CHANCE = 8


def _correlate(logs: ParsedLogs) -> None:
    """Count each event once, however many files show it, and settle the roles and blame that need context."""
    number_runs(list(logs.tasks.values()))
    merge_database_into_logs(logs)
    _link_across_tasks(logs.timeline)
    merge_worker_errors_into_trials(logs)
    merge_console_into_records(logs)
    _drop_uninformative(logs)
    _judge_invalid_ptx(logs)
    _judge_failed_runs(logs)
    has_suspects = any(finding.task and finding.suspect for finding in logs.findings)
    for finding in logs.findings:
        if has_suspects and not finding.task and finding.breaks_context and finding.during_tuning:
            finding.advice = (
                "The offender is among the failed trials here, unless the run died before it was recorded."
            )
        elif finding.fault == "init_after_fork" and finding.task and "innocent" not in finding.reason:
            finding.reason = "The config is innocent: its process was forked after CUDA had been used."
        elif finding.role == "victim" and finding.after is None:
            finding.advice = (
                "The offender is not in this input. Tasks share one runner, so it is in the log of the task "
                "measured just before: triage the whole work directory, with every logs/*task_N_*.log."
                if finding.task and finding.task.tool == "MetaSchedule"
                else "The offender is an earlier trial, not in this input: triage the tuner's record file."
            )


def _drop_uninformative(logs: ParsedLogs) -> None:
    """A warning of failed trials adds nothing beside them, nor a vague line beside a clear error."""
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
    """Tasks share one runner, so the last offender of one batch breaks the first trials of the next."""
    runs: dict[object, list[TimedTrial]] = defaultdict(list)
    for timed in timeline:
        runs[location_of(timed.task) if timed.time else timed.task.file].append(timed)
    for trials in runs.values():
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


def _judge_invalid_ptx(logs: ParsedLogs) -> None:
    """The driver gives one message for a wrong architecture and for too much shared memory."""
    by_run: dict[TuningRun, list[Finding]] = defaultdict(list)
    for finding in logs.findings:
        if finding.fault == "invalid_ptx" and finding.task:
            by_run[run_of(finding.task)].append(finding)
    some_ran = Counter(run_of(task) for task in logs.tasks.values() if task.has_result)
    for run, findings in by_run.items():
        if some_ran[run]:
            _blame_resources(findings)
        elif len(findings) > 1:
            _blame_environment(findings)
        else:
            findings[0].suspect = True
            findings[0].reason = "One trial cannot tell a wrong architecture from a config over a limit."


def _blame_resources(findings: list[Finding]) -> None:
    for finding in findings:
        finding.role, finding.suspect, finding.blame = "offender", True, "schedule"
        finding.reason = "Other configs run, so these ask for too many resources, most often shared memory."
        finding.advice = "The tuner passes over these configs. To skip them early, set the target's limits."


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
    """A record does not say why its run failed. Where every run does, no one schedule is the offender."""
    ran = {run_of(task) for task in logs.tasks.values() if task.has_result}
    failed = [
        f for f in logs.findings if f.rule is log_rules.RUN_FAILED and f.task and run_of(f.task) not in ran
    ]
    for findings in grouped(failed, lambda finding: finding.task and run_of(finding.task)):
        if len(findings) >= _TOO_MANY_TO_BE_CHANCE:
            for finding in findings:
                finding.role, finding.after = "unknown", None
                finding.reason = (
                    "No trial ran, which points at the device, its architecture or the toolchain."
                )
