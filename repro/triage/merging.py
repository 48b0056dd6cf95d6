"""Counting each trial once, however many files and messages show it."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import islice

from repro.triage.finding import Finding, Task
from repro.triage.logs import KeyedTrial, ParsedLogs, grouped
from repro.triage.rules import log_rules
from repro.triage.rules.order import SEEN_FROM_OUTSIDE

_CLAIMED = b"#"
_SEARCH_BYTES = 1 << 28  # of outcomes, for one folder; past it, only whole workloads are matched


def merge_database_into_logs(logs: ParsedLogs) -> None:
    """Drop the records of a MetaSchedule database whose trials a task log also shows.

    Neither names the other, so a task is matched by the order of its successes and failures. A workload's
    records are those of every run that tuned it, one after another, and either side may lack a run.
    """
    failures: dict[Task, list[Finding]] = defaultdict(list)
    for finding in logs.findings:
        if finding.task and finding.task.tool == "MetaSchedule":
            failures[finding.task].append(finding)
    tasks = [task for task in logs.tasks.values() if task.outcomes]
    repeated: set[Finding] = set()
    for together in grouped(tasks, lambda task: task.location):
        stored = [task for task in together if task.from_records]
        logged = [task for task in together if not task.from_records]
        tuned = {workload for workload in stored if workload.succeeded}
        for task, workload, start, length in _matches(logged, stored):
            task.target, task.has_earlier_result = workload.target, workload in tuned
            records = [f for f in failures[workload] if f.trial and start < f.trial <= start + length]
            for finding, record in zip(failures[task], records, strict=False):
                finding.also_at = (record.file, record.line)
            repeated.update(records)
            workload.succeeded -= workload.outcomes.count(b".", start, start + length)
            workload.outcomes[start : start + length] = _CLAIMED * length
            workload.trials -= length
            logs.records -= length
    logs.findings = [finding for finding in logs.findings if finding not in repeated]
    logs.tasks = {key: task for key, task in logs.tasks.items() if task.trials or not task.outcomes}


def _matches(logged: list[Task], stored: list[Task]) -> Iterator[tuple[Task, Task, int, int]]:
    """Yield each logged task with its workload, and the start and length of its records there.

    The caller claims those records before it takes the next match.
    """
    whole: dict[bytes, list[Task]] = defaultdict(list)
    for workload in reversed(stored):
        whole[bytes(workload.outcomes)].append(workload)
    left = []
    for task in sorted(logged, key=lambda task: (task.started, task.number or 0)):
        if alike := whole.get(bytes(task.outcomes)):
            yield task, alike.pop(), 0, task.trials
        else:
            left.append(task)
    if len(left) * sum(workload.trials + 1 for workload in stored) > _SEARCH_BYTES:
        return
    # A row of successes fits in many places, so it takes what the others leave.
    left.sort(key=lambda task: task.succeeded == task.trials)
    for find in (_match_within, _match_truncated):
        unmatched = []
        for task in left:
            if match := find(task, [workload for workload in stored if workload.trials]):
                yield task, *match
            else:
                unmatched.append(task)
        left = unmatched


def _match_within(task: Task, stored: list[Task]) -> tuple[Task, int, int] | None:
    """Find the task's outcomes within a workload's, preferring the first unclaimed record, then the end."""
    places = []
    for order, workload in enumerate(stored):
        outcomes = workload.outcomes
        if (start := outcomes.find(task.outcomes)) >= 0:
            opens = outcomes[start - 1 : start] in (b"", _CLAIMED)
            closes = not opens and outcomes.endswith(task.outcomes)
            start = len(outcomes) - task.trials if closes else start
            places.append((not opens, not closes, order, start))
    if not places:
        return None
    *_, order, start = min(places)
    return stored[order], start, task.trials


def _match_truncated(task: Task, stored: list[Task]) -> tuple[Task, int, int] | None:
    """Match a database that ends inside the run or, as up to TVM 0.9, holds only its successes."""
    for workload in stored:
        start = workload.outcomes.rfind(_CLAIMED) + 1
        rest = workload.outcomes[start:]
        if rest and task.outcomes.startswith(rest):
            return workload, start, len(rest)
        if task.succeeded and rest.startswith(b"." * task.succeeded) and b"x" not in rest:
            return workload, start, task.succeeded
    return None


_TASKS_WITH_ONE_CONFIG = 64  # keeps the search linear


def merge_console_into_records(logs: ParsedLogs) -> None:
    """Merge each trial that AutoTVM or Ansor both printed and recorded into its record.

    The record names the task and can be replayed, and it is given the console's error.
    """
    if not logs.recorded:
        return
    records_of: dict[Finding, Finding] = {}
    successes = set()
    emptied = set()
    for printed, record in _pairs(logs.printed, logs.recorded):
        printed.task.trials -= 1
        printed.task.target = record.task.target
        if printed.task.tool == "AutoTVM":
            printed.task.name = record.task.name
        if not printed.task.trials:
            emptied.add(printed.task)
        if printed.failure and record.failure:
            records_of[printed.failure] = record.failure
        else:
            logs.records -= 1
            printed.task.succeeded -= 1
            successes.add((printed.task, printed.number))
    for shown, stored in records_of.items():
        _take_error(stored, shown, records_of)
    marks = _marks_with_a_record(logs.findings, set(records_of.values()))
    logs.drop(records_of.keys() | marks)
    logs.successes = [trial for trial in logs.successes if (trial.task, trial.trial) not in successes]
    for mark in marks:
        assert mark.task is not None
        mark.task.trials -= 1
        if not mark.task.trials:
            emptied.add(mark.task)
    logs.tasks = {key: task for key, task in logs.tasks.items() if task not in emptied}


def _pairs(printed: list[KeyedTrial], recorded: list[KeyedTrial]) -> list[tuple[KeyedTrial, KeyedTrial]]:
    """Pair each printed trial with its record. If several tasks have its config, take the best match."""
    if not printed:
        return []
    unclaimed: dict[int, dict[Task, deque[KeyedTrial]]] = defaultdict(lambda: defaultdict(deque))
    for record in recorded:
        unclaimed[record.key][record.task].append(record)
    shared = Counter(
        (trial.task, task)
        for trial in printed
        for task in islice(unclaimed[trial.key], _TASKS_WITH_ONE_CONFIG)
    )
    pairs = []
    for trial in printed:
        if by_task := unclaimed[trial.key]:
            task = max(islice(by_task, _TASKS_WITH_ONE_CONFIG), key=lambda task: shared[trial.task, task])
            pairs.append((trial, by_task[task].popleft()))
            if not by_task[task]:
                del by_task[task]
    return pairs


def _take_error(stored: Finding, shown: Finding, records_of: dict[Finding, Finding]) -> None:
    stored.also_at = (shown.file, shown.line)
    if shown.rule is not log_rules.CUT_OFF:
        stored.rule, stored.message, stored.phase = shown.rule, shown.message, shown.phase
        stored.role, stored.suspect, stored.blame = shown.role, shown.suspect, shown.blame
        stored.reason, stored.traits = shown.reason, stored.traits | shown.traits
        stored.after = shown.after and records_of.get(shown.after, shown.after)


def _marks_with_a_record(findings: list[Finding], claimed: set[Finding]) -> set[Finding]:
    """Return Ansor's progress marks, such as `*E`, for which a record failed in the same way."""
    left: Counter[tuple[object, bool]] = Counter()
    marks = []
    for finding in findings:
        if finding.task and finding.task.tool == "Ansor" and finding not in claimed:
            kind = finding.phase, finding.fault == "timeout"
            if finding.task.from_records:
                left[kind] += 1
            elif finding.trial is None:
                marks.append((finding, kind))
    repeated = set()
    for mark, kind in marks:
        if left[kind]:
            left[kind] -= 1
            repeated.add(mark)
    return repeated


_BATCH = 64  # a tuner prints the results of up to this many trials together, after its workers' output
_DEATHS = (log_rules.CRASH, log_rules.ENDED_BADLY, log_rules.KILLED, *SEEN_FROM_OUTSIDE)
# What a tuner reports for a trial whose worker died.
_UNEXPLAINED = (log_rules.RUN_FAILED, log_rules.BUILDER_DIED, *SEEN_FROM_OUTSIDE)


def merge_worker_errors_into_trials(logs: ParsedLogs) -> None:
    """Merge what a dying worker printed into the trial that it measured. A run's last error is kept."""
    errors = [f for f in logs.findings if not f.task and _is_from_a_worker(f, logs)]
    if not errors:
        return
    trials = [f for f in logs.findings if f.task and f.rule is not log_rules.REJECTED]
    trials.sort(key=lambda trial: trial.position)
    merged = set()
    for error in errors:
        if trial := _trial_in_batch(error, trials):
            _explain(trial, error)
            merged.add(error)
    rules = {trial.rule for trial in trials}
    left = [error for error in errors if error not in merged and error.rule not in rules]
    # Across files nothing gives an order, so errors and trials are paired only if they are as many.
    deaths = [error for error in left if _ends_a_worker(error)]
    unexplained = [t for t in trials if t.rule in _UNEXPLAINED and t.after is None]
    if len(deaths) == len(unexplained):
        for trial, error in zip(unexplained, deaths, strict=True):
            if trial.file != error.file:
                _explain(trial, error)
                merged.add(error)
    merged |= set(errors) - set(left)
    for error in set(left) - merged:
        if error.rule in _DEATHS:
            error.reason = f"The run went on, so the process that ended was a worker. {error.reason}".strip()
    logs.drop(merged)


def _is_from_a_worker(error: Finding, logs: ParsedLogs) -> bool:
    went_on = error.line < logs.progress_of(error.file).line
    return error.rule is not log_rules.FAILURES_ELSEWHERE and (went_on or error.is_in_autotvms_errors)


def _ends_a_worker(error: Finding) -> bool:
    return error.breaks_context or error.is_abort or error.rule in _DEATHS


def _trial_in_batch(error: Finding, trials: list[Finding]) -> Finding | None:
    """Return the first failed trial, printed soon after `error`, that `error` can have caused."""
    first = bisect_left(trials, error.position, key=lambda trial: trial.position)
    for trial in trials[first : first + _BATCH]:
        if trial.file != error.file or trial.position - error.position > _BATCH:
            break
        ended_a_run = error.rule in _DEATHS and trial.phase == "run"
        if trial.rule == error.rule or ended_a_run or (_ends_a_worker(error) and trial.rule in _UNEXPLAINED):
            return trial
    return None


def _explain(trial: Finding, error: Finding) -> None:
    """Give a trial the error that only its worker printed, if that says more than the trial's own."""
    if trial.rule not in _UNEXPLAINED or error.rule in _DEATHS:
        return
    trial.rule, trial.message, trial.blame = error.rule, error.message, error.blame
    trial.after, trial.advice, trial.reason = None, None, "Its worker printed this error as it died."
    if error.breaks_context:
        trial.role, trial.suspect = "offender", True
        trial.blame = "unknown" if trial.task and trial.task.tool == "AutoTVM" else "compiler"
