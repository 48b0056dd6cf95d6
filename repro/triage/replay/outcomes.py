"""What a replay says about a trial's role. A pass clears a trial only if an offender comes before it."""

from repro.check.cross_check import users_would_meet
from repro.compilers.diagnosis import rule_named
from repro.devices.registry import traits_of
from repro.model.verdict import Verdict
from repro.triage.catalogue import log_rules
from repro.triage.finding import BREAKS_CONTEXT, Finding, Replay, Role

_UPGRADE = "Use TVM 0.25 or later, which aligns shared arrays. Until then, do not vectorise shared loads."
_ALIGN = (
    "Tune on without this record. To end the whole kind, have tvm_callback_cuda_postproc put __align__(16) "
    "after each __shared__."
)
_OLD_DECLARATIONS = "With shared arrays declared as TVM did up to 0.24"
_CAUSES = {
    "confirmed": "that is the cause, and 0.25 fixed it.",
    "possible": "a possible cause, which 0.25 fixed. A replay on a GPU would confirm it.",
}
_NO_MESSAGE = (log_rules.NO_MESSAGE, log_rules.RUN_FAILED, log_rules.WORKER_ENDED)
_BEFORE_RUNNING = ("lower", "compile")


def not_replayed(reason: Exception | None) -> Replay:
    return Replay(f"not replayed: {str(reason).partition(chr(10))[0][:400]}.")


def summarise(verdict: Verdict, old: Verdict | None, release: str) -> Replay:
    """`old` is the verdict with shared arrays declared as up to TVM 0.24, where that was tried."""
    where = f"with TVM {release} on the {traits_of(verdict.executor).title}"
    if verdict.outcome == "fault":
        summary = f"fails {where} ({verdict.symptom})."
    elif verdict.outcome == "pass":
        summary = f"passes {where}."
    elif _ran_unchecked(verdict):
        summary = f"no fault seen {where}; output not checked, since the function has no reference."
    else:
        summary = (
            f"{'rejected' if verdict.outcome == 'rejected' else 'not checked'} {where}: {verdict.reason}."
        )
    replay = Replay(summary, verdict=verdict, old_declarations=old)
    if old is not None and old.fault == "misaligned_address":
        replay.cause = "confirmed" if traits_of(old.executor).is_hardware else "possible"
        replay.summary += f" {_OLD_DECLARATIONS}, it has a misaligned address: {_CAUSES[replay.cause]}"
    elif old is not None and old.outcome == verdict.outcome:
        replay.summary += f" {_OLD_DECLARATIONS}, it is the same."
    return replay


def assign_roles(findings: list[Finding]) -> None:
    """Findings are in file order, so an offender is settled before the trials that follow it."""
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
        finding.reason = "Faults by itself" + (", on the CPU executor." if on_cpu else ".")
    elif verdict.outcome != "pass" and verdict.stage == "schedule":
        finding.reason = "The schedule applied then and does not with this TVM, so the replay says nothing."
    elif verdict.outcome == "fault" and verdict.stage in _BEFORE_RUNNING:
        if finding.phase == "run":
            finding.reason = "Ran then, but does not build with this TVM, so the replay says nothing."
        else:
            _adopt(finding, verdict, "unknown")
            finding.phase = "build"
            finding.rule = log_rules.BUILD_TIMEOUT if verdict.fault == "timeout" else finding.rule
            finding.reason = (
                "Does not build with this TVM: probably a failed build, which harms no other trial."
            )
    elif verdict.outcome == "fault" and verdict.fault != "timeout":
        if finding.suspect or users_would_meet(verdict) or verdict.fault == "misaligned_address":
            _adopt(finding, verdict, "offender")
            finding.reason = "Faults by itself."
        else:
            strict = "the CPU executor" if on_cpu else "compute-sanitizer"
            finding.role, finding.reason = "unknown", f"Only {strict}'s stricter checks fail it."
    elif verdict.outcome == "pass" and offender is not None and offender.fault in BREAKS_CONTEXT:
        finding.role, finding.after, finding.rule = "victim", offender, offender.rule
        finding.blame = offender.blame
        finding.reason = "Runs well by itself, and follows an offender with no success in between."
    elif verdict.outcome == "pass" and replay.old_tvm and finding.role == "offender":
        finding.role = "unknown"
        finding.reason = (
            "Runs well by itself here, so its trouble may be of the GPU or the process that it had."
        )
    elif verdict.outcome == "pass" and finding.rule is log_rules.NO_MESSAGE:
        finding.reason = (
            "Runs well by itself, and follows no offender that was reproduced: a failed build, a timeout, or "
            "the victim of a fault that this replay does not show."
        )
    elif finding.rule is log_rules.NO_MESSAGE:
        finding.reason = "The replay could not check it."


def _adopt(finding: Finding, verdict: Verdict, role: Role) -> None:
    assert verdict.rule is not None and verdict.fault is not None
    finding.rule, finding.role = rule_named(verdict.rule, verdict.fault), role
    is_ansors = finding.task is not None and finding.task.tool == "Ansor"
    # A raw kernel's verdict blames nobody, but TVM itself chose these steps.
    finding.blame = (
        "compiler" if is_ansors and verdict.blame in ("unknown", "schedule") else verdict.blame or "unknown"
    )


def _ran_unchecked(verdict: Verdict) -> bool:
    return verdict.outcome == "not_checked" and verdict.reference == "none" and verdict.stage == "compare"
