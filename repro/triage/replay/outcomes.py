"""Summarising a replay, and updating roles by it. A trial that passes is a victim only after an offender."""

from repro.check.cross_check import users_would_meet
from repro.compilers.diagnosis import rule_named
from repro.devices.registry import traits_of
from repro.model.verdict import Verdict
from repro.triage.finding import BREAKS_CONTEXT, Finding, Replay, Role
from repro.triage.rules import log_rules

_UPGRADE = "Use TVM 0.25 or later, which aligns shared arrays. Until then, do not vectorise shared loads."
_ALIGN = (
    "Go on tuning without this record. To prevent the fault, have tvm_callback_cuda_postproc put "
    "__align__(16) after each __shared__."
)
_OLD_DECLARATIONS = "With shared arrays unaligned, as up to TVM 0.24"
_CAUSES = {
    "confirmed": "that is the cause, and 0.25 fixed it.",
    "possible": "a possible cause, which 0.25 fixed. A replay on a GPU would confirm it.",
}
_NO_MESSAGE = (log_rules.NO_MESSAGE, log_rules.RUN_FAILED, log_rules.WORKER_ENDED)
_BEFORE_RUNNING = ("lower", "compile")


def not_replayed(reason: Exception | None, old_tvm: str | None = None) -> Replay:
    return Replay(f"not replayed: {str(reason).partition(chr(10))[0][:400]}.", old_tvm=old_tvm)


def summarise(verdict: Verdict, old: Verdict | None, release: str) -> Replay:
    """Return the Replay for `verdict`. `old` is the verdict with unaligned shared arrays, if that was run."""
    where = f"with TVM {release} on the {traits_of(verdict.executor).title}"
    if verdict.outcome == "fault":
        summary = f"fails {where}: {verdict.fault} at {verdict.stage}."
    elif verdict.outcome == "pass":
        summary = f"passes {where}."
    elif _ran_unchecked(verdict):
        summary = f"no fault seen {where}; output not checked, since the function has no reference."
    else:
        summary = f"{verdict.outcome.replace('_', ' ')} {where}: {verdict.reason}."
    replay = Replay(summary, verdict=verdict, old_declarations=old)
    if old is not None and old.fault == "misaligned_address":
        replay.cause = "confirmed" if traits_of(old.executor).is_hardware else "possible"
        replay.summary += f" {_OLD_DECLARATIONS}, it has a misaligned address: {_CAUSES[replay.cause]}"
    elif old is not None and old.outcome == verdict.outcome:
        replay.summary += f" {_OLD_DECLARATIONS}, the outcome is the same."
    return replay


def assign_roles(findings: list[Finding]) -> None:
    """Update the roles of replayed trials whose log gave no message. `findings` must be in file order."""
    offender_of_run: dict[Finding, Finding] = {}  # by the run's first failure
    for finding in findings:
        replay = finding.replay
        if replay is None or replay.verdict is None:
            continue
        if replay.verdict.outcome == "fault" and finding.fault not in (replay.verdict.fault, "unknown"):
            replay.summary += " That is not the fault in the log."
        if finding.rule in _NO_MESSAGE:
            first = finding.after or finding
            _assign_role(finding, replay, replay.verdict, offender_of_run.get(first))
            breaks_context = finding.role == "offender" and finding.breaks_context
            if breaks_context and offender_of_run.setdefault(first, finding) is not finding:
                finding.reason += " An earlier offender may have kept it from running at the time."
        if replay.cause and finding.role == "offender":
            finding.advice = _ALIGN if replay.old_tvm else _UPGRADE


def _assign_role(finding: Finding, replay: Replay, verdict: Verdict, offender: Finding | None) -> None:
    on_cpu = not traits_of(verdict.executor).is_hardware
    if replay.cause and replay.old_declarations:
        _adopt(finding, replay.old_declarations, "offender")
        finding.reason = "It faults when replayed alone" + (", on the CPU executor." if on_cpu else ".")
    elif verdict.outcome != "pass" and verdict.stage == "schedule":
        finding.reason = "Its schedule no longer applies with this TVM, so the replay is inconclusive."
    elif verdict.outcome == "fault" and verdict.stage in _BEFORE_RUNNING:
        if finding.phase == "run":
            finding.reason = "It no longer builds with this TVM, so the replay is inconclusive."
        else:
            _adopt(finding, verdict, "unknown")
            finding.phase = "build"
            finding.rule = log_rules.BUILD_TIMEOUT if verdict.fault == "timeout" else finding.rule
            finding.reason = "It does not build with this TVM, so it probably failed to build when tuned."
    elif verdict.outcome == "fault" and verdict.fault != "timeout":
        if finding.suspect or users_would_meet(verdict) or verdict.fault == "misaligned_address":
            _adopt(finding, verdict, "offender")
            finding.reason = "It faults when replayed alone."
        else:
            strict = "the CPU executor" if on_cpu else "compute-sanitizer"
            finding.role, finding.reason = "unknown", f"Only {strict}'s stricter checks fail it."
    elif verdict.outcome == "pass" and offender is not None and offender.fault in BREAKS_CONTEXT:
        finding.role, finding.after, finding.rule = "victim", offender, offender.rule
        finding.blame = offender.blame
        finding.reason = "It passes when replayed alone, and follows an offender with no success in between."
    elif verdict.outcome == "pass" and replay.old_tvm and finding.role == "offender":
        finding.role = "unknown"
        finding.reason = "It passes when replayed alone, so suspect the GPU or the process that tuned it."
    elif verdict.outcome == "pass" and finding.rule is log_rules.NO_MESSAGE:
        finding.reason = (
            "It passes when replayed alone, and follows no fault that was reproduced. It may have failed to "
            "build, timed out, or followed a fault that this replay does not show."
        )
    elif finding.rule is log_rules.NO_MESSAGE:
        finding.reason = "The replay could not check it."


def _adopt(finding: Finding, verdict: Verdict, role: Role) -> None:
    """Give the finding the rule and blame of its replay's verdict."""
    assert verdict.rule is not None and verdict.fault is not None
    finding.rule, finding.role = rule_named(verdict.rule, verdict.fault), role
    is_ansors = finding.task is not None and finding.task.tool == "Ansor"
    # A raw kernel's verdict blames nobody, but TVM itself chose these steps.
    finding.blame = (
        "compiler" if is_ansors and verdict.blame in ("unknown", "schedule") else verdict.blame or "unknown"
    )


def _ran_unchecked(verdict: Verdict) -> bool:
    return verdict.outcome == "not_checked" and verdict.reference == "none" and verdict.stage == "compare"
