"""What the findings mean for the run as a whole."""

from repro.triage.finding import Finding
from repro.triage.ledger import Ledger

_NAMED_TASKS = 3


def advice_for(finding: Finding) -> str:
    if finding.advice:
        return finding.advice
    if finding.role == "victim" and finding.after:
        return "Nothing is known to be wrong with this schedule. Look at the offender."
    return finding.rule.advice


def usability(ledger: Ledger) -> tuple[bool | None, str]:
    """Whether the tuning results can still be used (None if this input cannot tell), and why."""
    tasks = [task for task in ledger.tasks.values() if task.trials or task.has_result]
    tuned = {task.name for task in tasks if task.has_result}
    untuned = list(dict.fromkeys(task.name for task in tasks if task.name not in tuned))
    if not tasks and not any(finding.during_tuning for finding in ledger.findings):
        return None, ""
    if any(finding.fault == "wrong_result" for finding in ledger.findings):
        return False, (
            "Check the tuning results before using them: a wrong result was seen, and a tuner does not "
            "usually compare outputs."
        )
    if untuned and not tuned and all(task.trials for task in tasks) and _shows_whole_trials(ledger):
        return False, "No trial here succeeded, so this input holds no usable tuning result."
    usable = "Tuning results stay usable: a failed trial is never chosen, and the others' times are valid."
    if not ledger.findings:
        usable = "The tuning results are usable."
    if untuned and tuned:
        more = f" and {len(untuned) - _NAMED_TASKS} more" if len(untuned) > _NAMED_TASKS else ""
        return (
            True,
            f"{usable} Tune again what has no successful trial: {', '.join(untuned[:_NAMED_TASKS])}{more}.",
        )
    return True, usable


def _shows_whole_trials(ledger: Ledger) -> bool:
    """Trials pasted from the middle of a run say nothing of the rest, unless the setup is broken."""
    return any(
        finding.trial in (1, None) or finding.blame == "environment"
        for finding in ledger.findings
        if finding.task
    )
