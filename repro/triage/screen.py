"""Triage's result as text: each kind of error with where it is and what to do, then the run as a whole."""

import json
import os
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from repro.triage.advice import advice_for, replays_here, replays_in_old_tvm
from repro.triage.finding import BadInput, Finding, ShrunkRecord, Trial
from repro.triage.logs import ParsedLogs, grouped
from repro.triage.schedules import config_entity, describe_step, knobs_of, steps_of
from repro.triage.text.source import STDIN
from repro.triage.usability import unfinished_runs, usability

Row = tuple[str, str]  # a label and its text; with no label, a line at the margin
Names = dict[str, str]  # how each file is shown

_FULL_GROUPS, _BRIEF_GROUPS = 4, 6
_PARTS, _PLACES, _RANGES, _STEPS = 4, 3, 8, 8  # the most of each that is listed
_LABEL_WIDTH = 13
_ROLES = {
    "offender": "caused the error",
    "victim": "only inherited an earlier kernel's fault",
    "suspect": "may have caused the error",
}


def screen(logs: ParsedLogs, width: int = 110) -> str:
    """Return the result as plain text, with the control characters of the logs replaced."""
    bases = {file: os.path.basename(file) for file in (*logs.files, *(each.file for each in logs.skipped))}
    uses = Counter(bases.values())
    names = {file: base if uses[base] == 1 else file for file, base in bases.items()}
    names[STDIN] = "standard input"
    groups = sorted(grouped(logs.findings, lambda finding: finding.rule.name), key=_importance)
    sections = [[*_error(group, names, is_first=group is groups[0])] for group in groups[:_FULL_GROUPS]]
    brief = groups[_FULL_GROUPS:]
    sections.append([row for group in brief[:_BRIEF_GROUPS] for row in _brief_error(group, names)])
    if len(brief) > _BRIEF_GROUPS:
        sections[-1].append(("", f"{len(brief) - _BRIEF_GROUPS} more kinds of error are in --json."))
    sections += _unfinished(logs, names)
    if replays := [*_replay_rows(logs.successes)]:
        sections.append([("", "Replays of trials that succeeded in the log:"), *replays])
    closing = [usability(logs)[1], *_next_steps(logs), *_not_read(logs, names)]
    closing.insert(len(closing) if any(sections) else 0, _totals(logs, names))
    sections.append([("", line) for line in closing if line])
    return "\n\n".join("\n".join(_wrapped(*row, width) for row in rows) for rows in sections if rows)


def _importance(group: list[Finding]) -> tuple[bool, ...]:
    """Return a sort key: faults of a kernel first, then the environment's, and timeouts last."""
    return (
        not any(finding.role != "unknown" for finding in group) and not group[0].breaks_context,
        group[0].blame != "environment",
        group[0].fault == "timeout" or group[0].rule.name == "config-rejected",
        not any(finding.suspect for finding in group),
    )


def _heading(group: list[Finding], lead: Finding) -> Iterator[Row]:
    """Yield what is wrong, and the message as it was printed."""
    blame = Counter(finding.blame for finding in group).most_common(1)[0][0]
    fault = "" if lead.fault == "unknown" else f"[{lead.fault}]"
    title = "an error that triage does not recognise" if lead.is_unlisted else lead.rule.title
    count = f"; {_counted(len(group), 'trial' if lead.task else 'time')}" * (len(group) > 1)
    yield "", f"error{fault}: {title} (blame: {blame}{count})"
    if lead.message:
        yield "message", lead.message


def _brief_error(group: list[Finding], names: Names) -> Iterator[Row]:
    yield from _heading(group, group[0])
    yield from _listed("where", _where(group, names, 1))
    if error := _replay_error(group[0]):
        yield "replay", error


def _error(group: list[Finding], names: Names, *, is_first: bool) -> Iterator[Row]:
    """Yield the rows of one kind of error. Only the first kind shows its schedules and its suspects."""
    parts = grouped(group, lambda finding: (finding.role, finding.suspect, finding.reason))
    parts.sort(key=lambda part: (part[0].role != "offender", not part[0].suspect))
    lead = parts[0][0]
    yield from _heading(group, lead)
    for part in parts[:_PARTS]:
        first, many = part[0], len(part) > 1
        role = first.role if first.role != "unknown" else "suspect" if first.suspect and is_first else ""
        yield from _listed(f"{len(part)} {role}s" if role and many else role or "where", _where(part, names))
        meaning = role and f"{'Each trial' if many else 'This trial'} {_ROLES[role]}. "
        if why := f"{meaning}{first.reason}{_foreign_offenders(part, names)}":
            yield "why", why
    if len(parts) > _PARTS:
        yield "where", f"{sum(map(len, parts[_PARTS:]))} more are in --json."
    if is_first:
        yield from _schedules(parts[0])
    yield from _replay_rows(group)
    yield "next", (advice := advice_for(lead))
    # Victims with no offender need advice of their own.
    if (other := next((f for f in group if f.advice and not f.after), None)) and advice_for(other) != advice:
        yield "next", f"For {names[other.file]}, line {other.line}: {advice_for(other)}"


def _where(findings: list[Finding], names: Names, most: int = _PLACES) -> list[str]:
    """Return the file, lines and trials of the findings, in one line for each of the first `most` tasks."""
    by_task = grouped(findings, lambda finding: finding.task or finding.file)
    places = []
    for alike in by_task[:most]:
        task, lines = alike[0].task, _numbered("line", [finding.line for finding in alike])
        what = "" if task is None else task.name + f", run {task.run}" * (task.run > 1)
        trials = [finding.trial for finding in alike if finding.trial is not None]
        if task is not None and trials and not task.from_records:
            what = f"{_numbered('trial', trials)} of {what}"
            lines = lines if len(alike) <= _PARTS else f"from line {alike[0].line}"
        places.append(f"{names[alike[0].file]}, {lines}{what and ': '}{what}")
    rest = sum(map(len, by_task[most:]))
    return places + [f"and {rest:,} more elsewhere"] * bool(rest)


def _foreign_offenders(part: list[Finding], names: Names) -> str:
    """Return a sentence that names the offender of victims in another task. Others are listed already."""
    after = (f.after for f in part if f.role == "victim" and f.after and f.after.task is not f.task)
    offenders = list(dict.fromkeys(after))
    return f" That kernel is in {', '.join(_where(offenders, names, 1))}." if offenders else ""


def _schedules(part: list[Finding]) -> Iterator[Row]:
    for finding in part[:_PLACES]:
        if knobs := knobs_of(finding.schedule):
            yield "config", f"{_label([finding])}: {_knobs_text(knobs)[:400]}"
    if (steps := steps_of(part[0].schedule)) and part[0].suspect and part[0].replay is None:
        more = f"; and {len(steps) - _STEPS} more (--replay prints all)" * (len(steps) > _STEPS)
        yield "steps", "; ".join(step.strip() for step in steps[:_STEPS]) + more


def _replay_rows(trials: Sequence[Trial]) -> Iterator[Row]:
    """Yield how the trials' replays went, the failing ones first, and what shrinking made of them."""
    replays = {trial: trial.replay for trial in trials if trial.replay}
    outcomes = grouped(replays, lambda t: (replays[t].summary, replays[t].assumed, _replay_error(t)))
    for alike in sorted(outcomes, key=lambda alike: not replays[alike[0]].fails)[:_PARTS]:
        replay = replays[alike[0]]
        assumed = f" Assumed: {'; '.join(replay.assumed)}." if replay.assumed else ""
        yield "replay", f"{_label(alike)}: {replay.summary}{_cuts(alike)}{assumed}"
        if error := _replay_error(alike[0]):
            yield " ", error
    edited = [(t.line, replay) for t, replay in replays.items() if replay.nearest or replay.shrunk_record]
    for line, replay in edited[:_PARTS]:
        if replay.nearest:
            yield "nearest", f"line {line} passes with {'; '.join(replay.nearest.changes)}."
        if shrunk := replay.shrunk_record:
            yield "shrunk", "line {}, from {} to {} {}.".format(line, *shrunk.sizes, shrunk.unit)
    if least := next(((line, each.shrunk_record) for line, each in edited if each.shrunk_record), None):
        yield from _listed(f"line {least[0]}", _record_text(least[1]))
        return
    if sizes := [replay.primitives for replay in replays.values() if replay.primitives]:
        each = ", ".join(f"{before} to {after}" for before, after in sizes[:_PARTS])
        yield "shrunk", f"{_counted(len(sizes), 'case')}, from {each} primitives."
    elif any(replay.case and replay.fails for replay in replays.values()):
        by_hand = ", or run `repro shrink` on a case" * (not any(r.old_tvm for r in replays.values()))
        yield "shrunk", f"none yet: raise --shrink-seconds{by_hand}."
    for trial, replay in replays.items():
        if (replay.fails or isinstance(trial, Finding)) and (steps := steps_of(trial.schedule)):
            yield from _listed("steps", [f"of the record at line {trial.line}", *steps])
            return


def _replay_error(trial: Trial) -> str:
    """Return the first line of the error in the trial's replay, as it was printed."""
    verdict = trial.replay.verdict if trial.replay else None
    return verdict.evidence.message.strip().partition("\n")[0][:400] if verdict and verdict.fault else ""


def _cuts(trials: list[Trial]) -> str:
    cuts = [trial.replay.cut for trial in trials if trial.replay and trial.replay.cut]
    if not cuts:
        return ""
    whole, part = ("x".join(map(str, shape)) for shape in cuts[0])
    which = "It" if len(trials) == 1 else f"{len(cuts)} of them"
    return f" {which} ran on a part of the output{', such as' * (len(cuts) > 1) or ':'} {part} of {whole}."


def _record_text(shrunk: ShrunkRecord) -> list[str]:
    record = json.loads(shrunk.record)
    if "config" in record:
        return [_knobs_text({name: value for name, _, value in config_entity(record)})]
    return [f"{number}: {describe_step(step)}" for number, step in enumerate(record["i"][1][1])]


def _knobs_text(knobs: dict[str, object]) -> str:
    return " ".join(f"{name}={str(value).replace(' ', '')}" for name, value in knobs.items())


def _unfinished(logs: ParsedLogs, names: Names) -> Iterator[list[Row]]:
    for run in unfinished_runs(logs)[:_PLACES]:
        rows = [
            ("", "error: the tuning run did not finish"),
            ("where", f"{names.get(run.file, run.file)} ends at line {run.line}, while {run.step}"),
            ("why", "Unless it is still running, it died or hung there."),
            ("next", "Triage what it printed to the terminal: MetaSchedule does not log its own errors."),
        ]
        yield rows if all(finding.task for finding in logs.findings) else rows[:2]


def _next_steps(logs: ParsedLogs) -> Iterator[str]:
    """Yield what --replay wrote, or what it could do for this input."""
    trials = [*logs.findings, *logs.successes]
    replays = [trial.replay for trial in trials if trial.replay]
    if cases := [r.shrunk for r in replays if r.shrunk] + [r.case for r in replays if r.case]:
        yield f"Wrote {_counted(len(cases), 'case')}. Try: repro run {cases[0]}"
    elif logs.for_replay and not replays:
        yield "Nothing was replayed: no trial here is suspected. Add --all to replay each logged schedule."
    elif not logs.for_replay and any(f.suspect and replays_here(f, logs) for f in logs.findings):
        yield "Add --replay --out DIR to run the suspected trials alone, shrink them and save them as cases."
    for path in dict.fromkeys(replay.left_out_of for replay in replays if replay.left_out_of):
        yield f"To go on tuning, use this copy of the log, without the trials at fault: {path}"
    for why in dict.fromkeys(replay.no_copy for replay in replays if replay.no_copy):
        yield f"The log could not be copied without the trials at fault: {why}."
    wanting = (t for t in trials if t.replay or (isinstance(t, Finding) and t.suspect))
    tools = sorted({t.task.tool for t in wanting if t.task and t.task.from_records and replays_in_old_tvm(t)})
    if tools and not any(replay.old_tvm for replay in replays):
        yield (
            f"To replay the exact kernels of {' and '.join(tools)}, use --replay --tvm-python PYTHON with "
            "the Python of the TVM that you tuned with."
        )


def _not_read(logs: ParsedLogs, names: Names) -> Iterator[str]:
    def listed(inputs: list[BadInput]) -> str:
        places = (
            f"{names.get(each.file, each.file)}{f', line {each.line}' if each.line else ''} ({each.reason})"
            for each in inputs[:_PLACES]
        )
        return "; ".join(places) + ("; the rest are in --json." if inputs[_PLACES:] else ".")

    if logs.unreadable_count:
        yield f"{_counted(logs.unreadable_count, 'unreadable record')}: {listed(logs.unreadable)}"
    if logs.skipped:
        yield f"Skipped {_counted(len(logs.skipped), 'file')}: {listed(logs.skipped)}"
    if logs.unlisted:
        yield f"{logs.unlisted:,} later failures are counted but not listed."


def _totals(logs: ParsedLogs, names: Names) -> str:
    files = names[logs.files[0]] if len(logs.files) == 1 else f"{len(logs.files)} files"
    tools = ", ".join(dict.fromkeys(task.tool for task in logs.tasks.values()))
    source = f"Read {files} ({tools})" if tools else f"Read {files}"
    failed = len(logs.findings) + logs.unlisted
    if failed and not any(task.trials for task in logs.tasks.values()):
        return f"{source}: {_counted(failed, 'error')}."
    if failed:
        return f"{source}: {_counted(logs.records, 'record')}, of which {failed:,} failed."
    if logs.records:
        return f"{source}: no failure in {_counted(logs.records, 'record')}."
    if logs.unreadable_count:
        return f"{source}: no record could be read."
    if unfinished_runs(logs):
        return f"{source}: no trial."
    if logs.workloads:
        return f"{source}: only workloads. Their trials are in database_tuning_record.json."
    hint = " MetaSchedule logs its trials in logs/*task_N_*.log." if "task_scheduler" in files else ""
    return f"{source}: no error and no trial.{hint}"


def _label(trials: list[Trial]) -> str:
    """Return a few trials by their numbers, records by their lines, and many by their count."""
    if len(trials) > _PARTS:
        return _counted(len(trials), "trial")
    if trials[0].is_numbered:
        return _numbered("trial", [trial.trial or 0 for trial in trials])
    return _numbered("line", [trial.line for trial in trials])


def _numbered(noun: str, numbers: list[int]) -> str:
    """Return a list with ranges, such as "trials 7, 8, 25-43"."""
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


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _listed(label: str, lines: list[str]) -> Iterator[Row]:
    return ((label if number == 0 else " ", line) for number, line in enumerate(lines))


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
