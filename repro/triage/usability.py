"""Whether a tuning run finished, and whether its results can be used."""

import os

from repro.triage.finding import Finding, Task
from repro.triage.logs import ParsedLogs, RunProgress, grouped
from repro.triage.rules import log_rules

_NAMED_TASKS = 3
_GPU_TARGETS = ("cuda", "nvptx", "opencl", "vulkan", "metal", "rocm", "webgpu")
_BEFORE_ANY_TRIAL = "The run stopped before its first trial, so it left no tuning result."


def unfinished_runs(logs: ParsedLogs) -> list[RunProgress]:
    """Return the runs whose task_scheduler log ends early. A paste may end anywhere, so it never counts."""
    return [
        progress
        for progress in logs.progress.values()
        if progress.step and "task_scheduler" in os.path.basename(progress.file)
    ]


def usability(logs: ParsedLogs) -> tuple[bool | None, str]:
    """Whether the tuning results can still be used (None if this input cannot tell), and why."""
    tasks = [task for task in logs.tasks.values() if task.trials or task.has_result]
    if not tasks and (without_trials := _without_trials(logs)):
        return without_trials
    if any(finding.fault == "wrong_result" for finding in logs.findings):
        return False, (
            "Check the tuning results before using them: a wrong result was seen, and a tuner does not "
            "usually compare outputs." + _how_to_check(tasks)
        )
    progress = logs.progress.values()
    has_results = any(task.has_result for task in tasks) or any(each.has_results for each in progress)
    if tasks and not has_results and _covers_whole_run(logs):
        return False, "No trial here succeeded, so this input holds no usable tuning result."
    if has_results and (failure := _failed_target(tasks) or _failed_last_run(tasks, logs)):
        return False, failure
    usable = "Tuning results stay usable: a failed trial is never chosen."
    if not has_results:
        usable = "These errors spoil no tuning result, but this input holds no result to judge."
    if not logs.findings:
        usable = "The tuning results are usable."
    if has_results and (untuned := _untuned(tasks, logs)):
        more = f" and {len(untuned) - _NAMED_TASKS} more" if len(untuned) > _NAMED_TASKS else ""
        usable += (
            f" Tune again the tasks with no successful trial: {', '.join(untuned[:_NAMED_TASKS])}{more}."
        )
    if how := _how_to_check(tasks):
        usable += f" A tuner does not check outputs, so its best schedule can be wrong.{how}"
    return True, usable


def _how_to_check(tasks: list[Task]) -> str:
    """Return the advice to run `repro fix`, which takes only MetaSchedule's databases for CUDA."""
    if not any(task.tool == "MetaSchedule" and task.target in ("", "cuda") for task in tasks):
        return ""
    return " `repro fix WORK_DIR -o DIR` writes a database whose best records pass a check."


def _without_trials(logs: ParsedLogs) -> tuple[bool | None, str] | None:
    """Return `usability` for input with no trial in it, or None if it shows that trials had results."""
    progress = logs.progress.values()
    errors = [finding for finding in logs.findings if not finding.is_vague]
    if any(each.has_results for each in progress):
        return None
    has_measured = any(each.measured or each.finished for each in progress)
    if any(each.started for each in progress) and not has_measured:
        ends_in_error = any(f.line >= logs.progress_of(f.file).line for f in logs.findings)
        if ends_in_error or unfinished_runs(logs) or _has_an_empty_database(logs):
            return False, _BEFORE_ANY_TRIAL
    if any(each.failed_tasks or each.finished for each in progress) and errors:
        return False, "No trial of this run succeeded, so it left no tuning result."
    if any(finding.is_in_autotvms_errors for finding in errors):
        return (
            False,
            "There is no usable result: AutoTVM writes this file only if no trial of a task succeeded.",
        )
    # A task with no trial is a batch or a progress bar that got nowhere.
    return None if not logs.tasks and any(map(_ended_a_measurement, errors)) else (None, "")


def _has_an_empty_database(logs: ParsedLogs) -> bool:
    return any(
        os.path.basename(place.file) == "database_tuning_record.json" and not os.path.getsize(place.file)
        for place in logs.skipped
    )


def _failed_target(tasks: list[Task]) -> str | None:
    """Return why there is no result if every trial for a GPU failed, and only other targets have one."""
    by_target = grouped((task for task in tasks if task.target), lambda task: task.target)
    tuned = [alike[0].target for alike in by_target if any(task.has_result for task in alike)]
    failed = [alike[0].target for alike in by_target if alike[0].target not in tuned]
    if tuned and (gpus := [target for target in failed if target in _GPU_TARGETS]):
        return (
            f"No trial for {' or '.join(gpus)} succeeded, so there is no usable result for it. "
            f"The trials that succeeded were for {' and '.join(tuned)}."
        )
    return None


def _failed_last_run(tasks: list[Task], logs: ParsedLogs) -> str | None:
    """Return why there is no result if only earlier runs in a work directory have one."""
    logged = (task for task in tasks if task.tool == "MetaSchedule" and not task.from_records)
    for together in grouped(logged, lambda task: task.location):
        last = max(task.run for task in together)
        latest = [task for task in together if task.run == last]
        if last > 1 and not any(task.has_result or task.has_earlier_result for task in latest):
            return (
                "No trial of the last run succeeded, so it left no usable result. Those that succeeded are "
                "of an earlier run, which may have had another target or workload."
            )
    if any(each.started and not each.measured and each.runs > 1 for each in unfinished_runs(logs)):
        return f"{_BEFORE_ANY_TRIAL} Those here are of an earlier run."
    return None


def _untuned(tasks: list[Task], logs: ParsedLogs) -> list[str]:
    """Return the names of the tasks that have no result for their target, in any run."""
    if unfinished_runs(logs):
        tasks = list(logs.tasks.values())  # also those that it never reached
    tuned = {(task.name, target) for task in tasks if task.has_result for target in (task.target, "")}
    names = [
        task.name for task in tasks if (task.name, task.target) not in tuned and not task.has_earlier_result
    ]
    from_tables = [name for each in logs.progress.values() for name in each.failed_tasks]
    return list(dict.fromkeys(names or from_tables))


def _ended_a_measurement(finding: Finding) -> bool:
    ended_a_server = finding.rule is log_rules.WORKER_ENDED and "rpc" in finding.traits
    return finding.during_tuning and (finding.breaks_context or ended_a_server)


def _covers_whole_run(logs: ParsedLogs) -> bool:
    """Whether the failures stand for the whole run, as trials pasted from its middle may not."""
    return any(
        finding.trial in (0, 1, None) or finding.blame == "environment" or finding.task.is_seen_whole
        for finding in logs.findings
        if finding.task
    )
