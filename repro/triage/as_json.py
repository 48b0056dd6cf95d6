"""Triage's result as JSON."""

from collections.abc import Iterator
from typing import Any

import msgspec

from repro.triage.advice import advice_for
from repro.triage.finding import Finding, Trial
from repro.triage.logs import ParsedLogs
from repro.triage.schedules import knobs_of, steps_of
from repro.triage.usability import unfinished_runs, usability


def json_pieces(logs: ParsedLogs) -> Iterator[bytes]:
    """Yield one JSON object in pieces, since a long run's findings may not fit in memory twice."""
    usable, why = usability(logs)
    head = {
        "records": logs.records,
        "succeeded": sum(task.succeeded for task in logs.tasks.values()),
        "results_usable": usable,
        "results": why or None,
        "unfinished": [
            {"file": _name(run.file), "line": run.line, "step": run.step} for run in unfinished_runs(logs)
        ],
        "files": [_name(file) for file in logs.files],
        "skipped": [{"file": _name(place.file), "reason": place.reason} for place in logs.skipped],
        "unreadable_count": logs.unreadable_count,
        "unreadable": [{"file": _name(p.file), "line": p.line, "reason": p.reason} for p in logs.unreadable],
        "unlisted_findings": logs.unlisted,
        "replayed_successes": [_trial(trial) for trial in logs.successes if trial.replay],
    }
    yield msgspec.json.encode(head)[:-1] + b',"findings":['
    for index, finding in enumerate(logs.findings):
        yield (b",\n" if index else b"\n") + msgspec.json.encode(_finding(finding))
    yield b"]}\n"


def _name(file: str) -> str:
    """Return the file's name as valid UTF-8, which JSON requires."""
    return file.encode(errors="replace").decode()


def _trial(trial: Trial) -> dict[str, Any]:
    return {
        "file": _name(trial.file),
        "line": trial.line,
        "trial": trial.trial,
        "tool": trial.task.tool if trial.task else None,
        "task": trial.task.name if trial.task else None,
        "knobs": knobs_of(trial.schedule),
        "steps": steps_of(trial.schedule),
        "case": trial.replay.case if trial.replay else None,
        "replay": trial.replay,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    after, also_at = finding.after, finding.also_at
    return {
        "fault": finding.fault,
        "role": finding.role,
        "suspect": finding.suspect,
        "blame": finding.blame,
        "rule": finding.rule.name,
        "phase": finding.phase,
        **_trial(finding),
        "after": after and {"file": _name(after.file), "line": after.line, "trial": after.trial},
        "also_at": also_at and {"file": _name(also_at[0]), "line": also_at[1]},
        "message": finding.message or None,
        "reason": finding.reason or None,
        "advice": advice_for(finding),
    }
