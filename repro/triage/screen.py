"""Triage's result for a person: one screen, with like failures grouped."""

import json
import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from repro.triage.advice import advice_for, replays_here, replays_in_old_tvm
from repro.triage.finding import BadInput, Finding, ShrunkRecord, Trial
from repro.triage.logs import ParsedLogs, RunProgress, grouped
from repro.triage.schedules import describe_step, knobs_of, steps_of
from repro.triage.text.source import STDIN
from repro.triage.usability import unfinished_runs, usability

_RANGES = 8
_TRIALS_WITH_LINES = 4


class Places:
    """A file or task that all findings share is said once, in `shared`."""

    def __init__(self, logs: ParsedLogs) -> None:
        bases = Counter(map(os.path.basename, logs.files))
        self.names = {file: file for file in logs.files} | {STDIN: "standard input"}
        self.names |= {
            f: os.path.basename(f) for f in logs.files if bases[os.path.basename(f)] == 1 and f != STDIN
        }
        files = {finding.file for finding in logs.findings}
        tasks = {finding.task for finding in logs.findings}
        self._one_file, self._one_task = len(files) == 1, len(tasks) == 1
        task = next(iter(tasks)) if self._one_task else None
        shared = [task.name] if task and (task.from_records or task.number is not None) else []
        if self._one_file and len(logs.files) > 1:
            shared.append(self.names[next(iter(files))])
        self.shared = ", in ".join(shared)

    def where(self, findings: list[Finding], most_tasks: int) -> str:
        by_task = grouped(findings, lambda finding: finding.task or finding.file)
        places = []
        for alike in by_task[:most_tasks]:
            task, place = alike[0].task, numbered("line", [finding.line for finding in alike])
            trials = [finding.trial for finding in alike if finding.trial is not None]
            if task is not None and trials and not task.from_records:
                place = numbered("trial", trials) + (
                    f" ({place})" if len(alike) <= _TRIALS_WITH_LINES else ""
                )
            if task is not None and not self._one_task:
                place += f" of {task.name}" + (f", run {task.run}" if task.run > 1 else "")
            places.append(place if self._one_file else f"{place} in {self.names[alike[0].file]}")
        rest = sum(map(len, by_task[most_tasks:]))
        return "; ".join(places) + (f"; and {rest:,} more elsewhere" if rest else "")

    def after(self, findings: list[Finding]) -> str:
        """Only an offender of another task needs naming: the others come just before their victims."""
        foreign = list(
            dict.fromkeys(
                f.after for f in findings if f.role == "victim" and f.after and f.after.task is not f.task
            )
        )
        if not foreign:
            return ""
        others = f" and {len(foreign) - 1} more" if len(foreign) > 1 else ""
        return f", following {self.where(foreign[:1], 1)}{others}"


def numbered(noun: str, numbers: list[int]) -> str:
    """Such as "trials 7, 8, 25-43"."""
    ranges: list[list[int]] = []
    distinct = list(dict.fromkeys(numbers))
    for number in distinct:
        if ranges and number == ranges[-1][1] + 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    texts = [
        f"{low}-{high}" if high > low + 2 else ", ".join(map(str, range(low, high + 1)))
        for low, high in ranges[:_RANGES]
    ]
    return f"{noun}{'s' * (len(distinct) > 1)} {', '.join(texts)}{', ...' * (len(ranges) > _RANGES)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


Row = tuple[str, str]  # a label, and its text

_PLACES = 4


def replay_rows(trials: Sequence[Trial]) -> Iterator[Row]:
    replayed = [trial for trial in trials if trial.replay]
    for alike in grouped(
        replayed, lambda trial: trial.replay and (trial.replay.summary, trial.replay.assumed)
    )[:_PARTS]:
        first, replay = alike[0], alike[0].replay
        assert replay is not None
        if len(alike) > _PLACES:
            which = counted(len(alike), "trial")
        else:
            by_line = first.task is None or first.task.from_records
            which = numbered(
                "line" if by_line else "trial", [t.line if by_line else t.trial or 0 for t in alike]
            )
        assumed = f" Assumed: {'; '.join(replay.assumed)}." if replay.assumed else ""
        yield "replay", f"{which}: {replay.summary}{_cuts(alike)}{assumed}"
    sizes = [trial.replay.primitives for trial in replayed if trial.replay and trial.replay.primitives]
    edited = [
        (t.line, t.replay) for t in replayed if t.replay and (t.replay.nearest or t.replay.shrunk_record)
    ]
    for line, replay in edited[:_PLACES]:
        if replay.nearest:
            yield "nearest", f"line {line} passes with {'; '.join(replay.nearest.changes)}."
        if shrunk := replay.shrunk_record:
            yield "shrunk", "line {}, from {} to {} {}.".format(line, *shrunk.sizes, shrunk.unit)
    least = next(((line, each.shrunk_record) for line, each in edited if each.shrunk_record), None)
    if least is not None:
        yield from _listed(f"line {least[0]}", _in_words(least[1]))
    elif sizes:
        each = ", ".join(f"{before} to {after}" for before, after in sizes[:_PLACES])
        yield "shrunk", f"{counted(len(sizes), 'case')}, from {each} primitives."
    elif any(trial.replay and trial.replay.case and trial.replay.fails for trial in replayed):
        by_hand = not any(trial.replay and trial.replay.old_tvm for trial in replayed)
        yield (
            "shrunk",
            f"none yet: give it longer with --shrink-seconds{', or run `repro shrink` on a case' * by_hand}.",
        )
    unexplained = (t for t in replayed if t.replay and (t.replay.fails or isinstance(t, Finding)))
    with_steps = next((trial for trial in unexplained if steps_of(trial.schedule)), None)
    if with_steps is not None and least is None:
        yield from _listed(f"line {with_steps.line}", steps_of(with_steps.schedule) or [])


def _listed(label: str, lines: list[str]) -> Iterator[Row]:
    return ((label if number == 0 else " ", line) for number, line in enumerate(lines))


def _in_words(shrunk: ShrunkRecord) -> list[str]:
    record = json.loads(shrunk.record)
    if "config" in record:
        return [
            " ".join(f"{name}={str(value).replace(' ', '')}" for name, _, value in record["config"]["entity"])
        ]
    return [f"{number}: {describe_step(step)}" for number, step in enumerate(record["i"][1][1])]


def _cuts(trials: list[Trial]) -> str:
    cuts = [trial.replay.cut for trial in trials if trial.replay and trial.replay.cut]
    if not cuts:
        return ""
    whole, corner = ("x".join(map(str, shape)) for shape in cuts[0])
    which = "It" if len(trials) == 1 else f"{len(cuts)} of them"
    return (
        f" {which} ran on a corner of the output{', such as' * (len(cuts) > 1) or ':'} {corner} of {whole}."
    )


def closing_rows(logs: ParsedLogs) -> Iterator[Row]:
    """What was written, or how to have something written."""
    replays = [trial.replay for trial in (*logs.findings, *logs.successes) if trial.replay]
    cases = [replay.shrunk for replay in replays if replay.shrunk] + [r.case for r in replays if r.case]
    if cases:
        yield "", f"Wrote {counted(len(cases), 'case')}. Try: repro run {cases[0]}"
    elif logs.for_replay and not replays:
        yield "", "Nothing was replayed: this input holds no suspect's schedule. --all takes any that it has."
    elif not logs.for_replay and any(f.suspect and replays_here(f, logs) for f in logs.findings):
        yield (
            "",
            "Add --replay --out DIR to run the suspects in isolation, shrink them and keep them as cases.",
        )
    for path in dict.fromkeys(replay.left_out_of for replay in replays if replay.left_out_of):
        yield "", f"To go on tuning, use the copy of the log without its offenders: {path}"
    for why in dict.fromkeys(replay.no_copy for replay in replays if replay.no_copy):
        yield "", f"No copy of the log without its offenders was written: {why}."
    wanting = (t for t in (*logs.findings, *logs.successes) if t.replay or getattr(t, "suspect", False))
    tools = sorted({t.task.tool for t in wanting if t.task and t.task.from_records and replays_in_old_tvm(t)})
    if tools and not any(replay.old_tvm for replay in replays):
        yield (
            "",
            f"With --replay --tvm-python PYTHON, the TVM that you tuned with lowers the records of "
            f"{' and '.join(tools)} itself, so that the very kernels are run and shrunk.",
        )


_FULL_GROUPS, _BRIEF_GROUPS = 4, 6
_PARTS, _TASKS = 4, 3
_LABEL_WIDTH = 13
_BLAME = {
    "compiler": "the compiler's fault",
    "schedule": "the schedule's fault",
    "environment": "the environment's fault",
    "unknown": "whose fault is not known",
}


def screen(logs: ParsedLogs, width: int = 110) -> str:
    """Plain text. Whatever came from the log has had its control characters replaced."""
    places = Places(logs)
    rows: list[Row] = [("", _headline(logs, places.names))]
    if places.shared:
        rows.append(("", f"The failures are in {places.shared}."))
    groups = sorted(grouped(logs.findings, lambda finding: finding.rule.name), key=_importance)
    for group in groups[:_FULL_GROUPS]:
        rows += [
            ("", ""),
            ("", _title(group, shows_message=True)),
            *_details(group, places, is_first=group is groups[0]),
        ]
    if brief := groups[_FULL_GROUPS:]:
        rows.append(("", ""))
        rows += [("", f"{_title(group)}: {places.where(group, 1)}") for group in brief[:_BRIEF_GROUPS]]
        if len(brief) > _BRIEF_GROUPS:
            rows.append(("", f"{len(brief) - _BRIEF_GROUPS} more kinds of failure: see --json."))
    if closing := list(_closing(logs, places.names)):
        rows += [("", ""), *closing]
    return "\n".join(_wrapped(label, text, width) for label, text in rows)


def _headline(logs: ParsedLogs, names: dict[str, str]) -> str:
    files = names[logs.files[0]] if len(logs.files) == 1 else f"{len(logs.files)} files"
    tools = ", ".join(dict.fromkeys(task.tool for task in logs.tasks.values()))
    source = f"{files} ({tools})" if tools else files
    failed = len(logs.findings) + logs.unlisted
    if failed and not any(task.trials for task in logs.tasks.values()):
        return f"{source}: {counted(failed, 'error')}."
    if failed:
        return f"{source}: {counted(logs.records, 'record')}, of which {failed:,} failed."
    if logs.records:
        return f"{source}: no fault in {counted(logs.records, 'record')}."
    if logs.unreadable_count:
        return f"{source}: no record could be read."
    if unfinished_runs(logs):
        return f"{source}: no trial, and the run did not finish."
    if logs.workloads:
        return f"{source}: only workloads, and no fault. Their trials are in database_tuning_record.json."
    hint = " MetaSchedule logs its trials in logs/*task_N_*.log." if "task_scheduler" in files else ""
    return f"{source}: no fault, and no trial either.{hint}"


def _importance(group: list[Finding]) -> tuple[bool, ...]:
    return (
        not any(finding.role != "unknown" for finding in group) and not group[0].breaks_context,
        group[0].blame != "environment",
        group[0].fault == "timeout" or group[0].rule.name == "config-rejected",
        not any(finding.suspect for finding in group),
    )


def _title(group: list[Finding], *, shows_message: bool = False) -> str:
    rule, blame = group[0].rule, Counter(finding.blame for finding in group).most_common(1)[0][0]
    fault = "" if rule.fault == "unknown" else f"{rule.fault}: "
    count = counted(len(group), "trial" if group[0].task else "time")
    # Such a rule's title is its message with the names and numbers taken out.
    is_unlisted = rule.title == rule.name and shows_message and group[0].message
    return f"{fault}{'an error that no rule knows' if is_unlisted else rule.title} ({count}; {_BLAME[blame]})"


def _details(group: list[Finding], places: Places, *, is_first: bool) -> Iterator[Row]:
    parts = sorted(
        grouped(group, lambda finding: (finding.role, finding.suspect, finding.reason)),
        key=lambda part: (part[0].role != "offender", not part[0].suspect),
    )
    lead = parts[0][0]
    if lead.message and (is_first or lead.rule.pattern is None):
        yield "message", lead.message
    for part in parts[:_PARTS]:
        first = part[0]
        kind = first.role if first.role != "unknown" else "suspect" if first.suspect and is_first else ""
        label = f"{len(part)} {kind}s" if kind and len(part) > 1 else kind or "where"
        yield label, f"{places.where(part, _TASKS)}{places.after(part)}. {first.reason}"
    if len(parts) > _PARTS:
        yield "and", f"{sum(map(len, parts[_PARTS:]))} more: see --json."
    if is_first:
        yield from _schedules(parts[0])
    yield from replay_rows(group)
    # Victims with no offender need advice of their own.
    for advice in dict.fromkeys(map(advice_for, [lead, *(f for f in group if f.advice and not f.after)][:2])):
        yield "next", advice


def _schedules(part: list[Finding]) -> Iterator[Row]:
    for finding in part[:3]:
        if knobs := knobs_of(finding.schedule):
            text = " ".join(f"{name}={str(value).replace(' ', '')}" for name, value in knobs.items())
            yield f"trial {finding.trial}", text[:400]
    if (steps := steps_of(part[0].schedule)) and part[0].suspect and part[0].replay is None:
        shown = "; ".join(step.strip() for step in steps[:8])
        yield "steps", shown + (f"; and {len(steps) - 8} more (--replay prints all)" if steps[8:] else "")


def _closing(logs: ParsedLogs, names: dict[str, str]) -> Iterator[Row]:
    if any(trial.replay for trial in logs.successes):
        yield "", "Trials that succeeded in the log:"
        yield from replay_rows(logs.successes)
    if logs.unreadable_count:
        yield (
            "",
            f"{counted(logs.unreadable_count, 'unreadable record')}: {_places(logs.unreadable, names)}",
        )
    if logs.skipped:
        yield "", f"Skipped {counted(len(logs.skipped), 'file')}: {_places(logs.skipped, names)}"
    if logs.unlisted:
        yield "", f"{logs.unlisted:,} later failures are counted but not listed."
    for run in unfinished_runs(logs)[:_TASKS]:
        yield "", _unfinished(run, names, has_error=any(not finding.task for finding in logs.findings))
    if results := usability(logs)[1]:
        yield "", results
    yield from closing_rows(logs)


def _unfinished(run: RunProgress, names: dict[str, str], *, has_error: bool) -> str:
    where = f"{names.get(run.file, run.file)} ends at line {run.line}, while {run.step}."
    return where + (
        " Unless it is still running, the run died or hung there. MetaSchedule logs no error of "
        "its own process: triage what it printed to the terminal." * (not has_error)
    )


def _places(places: list[BadInput], names: dict[str, str]) -> str:
    def text(place: BadInput) -> str:
        name = names.get(place.file, place.file)
        return f"{name}{f', line {place.line}' if place.line else ''} ({place.reason})"

    return "; ".join(map(text, places[:_TASKS])) + ("; the rest are in --json." if places[_TASKS:] else ".")


def _wrapped(label: str, text: str, width: int) -> str:
    printable = "".join(character if character.isprintable() else "?" for character in text)
    first = f"  {label:<{_LABEL_WIDTH - 1}} " if label else ""
    return textwrap.fill(
        printable,
        width,
        initial_indent=first,
        subsequent_indent=" " * (len(first) or 2),
        break_long_words=False,
        break_on_hyphens=False,
    )
