"""From observations to a Verdict: which cell decides, what the fault is, and who is to blame."""

import dataclasses
import math
import re
from collections.abc import Sequence

from msgspec.structs import replace

from repro.check.execution import Execution, worst
from repro.check.titles import signature
from repro.compilers.diagnosis import RULES, diagnose
from repro.model.case import Case
from repro.model.cause import Blame, Traced
from repro.model.cell import Cell
from repro.model.checked import BadSizes
from repro.model.kernel import InputSet, Kernel
from repro.model.reference import HostReference
from repro.model.rule import Rule
from repro.model.soundness import UNDEFINED, WRITES_NOTHING, BrokenRule
from repro.model.verdict import CellResult, Evidence, Observation, Symptom, Verdict, is_run_time, not_checked

_ONLY_INSPECTED = "the fault is real in the source, but the GPU run did not show it: compute-sanitizer did"
_SHARED_ARRAY = re.compile(r"__shared__ [^;\[]*\[(\d+)\];")
_OVERSIZED = 16  # times the elements that are read: far beyond what padding and pipeline stages add
_MESSAGE_LENGTH = 4000  # TVM appends whole functions to some errors


def judge(
    case: Case | None,
    execution: Execution,
    unsound: Sequence[BrokenRule] = (),
    kernel: Kernel | None = None,
    must_inspect: bool = False,
    shared_read: int | None = None,
) -> Verdict:
    """Diagnose the deciding observation, and assign the blame.

    `case` is None for a script that failed before it made a schedule.
    """
    seen = _with_inspections(
        execution.deciding(case.cell if case else None), execution.inspections, must_inspect
    )
    evidence = replace(seen.evidence, message=_shortened(seen.evidence.message))
    cells = tuple(_cell_result(cell, observations) for cell, observations in execution.runs.items())
    verdict = Verdict(
        seen.outcome,
        stage=seen.stage,
        evidence=evidence,
        unsound=tuple(map(str, unsound)),
        cells=cells,
        broken_rules=tuple(unsound),
        step=seen.step,
        checks=execution.checks,
        unanswered={
            name: found.evidence.message
            for name, found in execution.inspections.items()
            if found.outcome == "not_checked"
        },
    )
    if seen.outcome != "fault":
        return verdict if seen.outcome == "pass" else replace(verdict, reason=_reason(seen))
    rule = _rule_for(seen)
    if (
        rule.name == "too-much-shared-memory"
        and case
        and kernel
        and has_oversized_cache(case, kernel, shared_read)
    ):
        rule = RULES["oversized-cache"]
    return replace(
        verdict,
        fault=rule.fault,
        rule=rule.name,
        blame=_blame(rule, seen, case, unsound),
        signature=signature(Symptom(rule.fault, seen.stage or "launch", rule.name), case),
        advice=rule.advice,
    )


def with_input_sets(verdict: Verdict, sets: Sequence[InputSet], execution: Execution) -> Verdict:
    """Add to the verdict the input sets that it rests on, and those that gave no answer."""
    if not sets or not execution.checks:
        return verdict
    if verdict.outcome != "pass":
        return replace(verdict, inputs=(sets[execution.deciding_set].purpose,))
    skipped = execution.skipped_sets
    return replace(
        verdict,
        inputs=tuple(each.purpose for number, each in enumerate(sets) if number not in skipped),
        unexercised=tuple(f"it was not run on {sets[at].purpose}: {why}" for at, why in skipped.items()),
    )


def with_own_violation(execution: Execution, on_host: HostReference) -> Execution:
    """Make a race or an uninitialised read in the function itself the result, even if the run hid it."""
    if on_host.violation is None or on_host.violation_rule is None or not execution.checks:
        return execution
    seen = _with_inspections(execution.deciding(), execution.inspections, False)
    if seen.outcome == "fault" and seen.stage != "compare":
        return execution
    seen = Observation("fault", "launch", on_host.violation_rule, Evidence(on_host.violation.detail))
    return dataclasses.replace(execution, stopped=seen, deciding_set=0)


def with_host_reference(
    verdict: Verdict, case: Case, on_host: HostReference
) -> tuple[Verdict, BadSizes | None]:
    """Correct the verdict on a TIR function by what running that function on the host showed.

    Also return why the sizes allow no verdict, where that is so.
    """
    bad_sizes: BadSizes | None = "undefined" if on_host.is_undefined else None
    notes, is_wrong = on_host.notes, verdict.fault in ("data_race", "wrong_result")
    if verdict.outcome == "not_checked" and verdict.stage == "compare" and on_host.why_none:
        verdict = replace(
            verdict, reason=f"it ran with no fault, but its output was not compared: {on_host.why_none}"
        )
    if on_host.violation and is_run_time(verdict.symptom) and verdict.fault != "misaligned_address":
        verdict = replace(verdict, cause=on_host.violation, blame=case.author)
    elif on_host.violation:
        notes = (*notes, on_host.violation.detail)
    elif on_host.precondition and is_wrong and verdict.rule != "shared-race":
        verdict, bad_sizes = as_not_checked(verdict, f"{UNDEFINED}: {on_host.precondition}"), "undefined"
    elif on_host.why_none and verdict.fault == "illegal_address" and _takes_integers(on_host):
        notes = (*notes, f"its integer inputs may not be valid: {on_host.why_none}")
        verdict = replace(verdict, blame="unknown")
    elif on_host.barriers_by and verdict.rule in ("shared-race", "barrier-divergence"):
        why = "TVM adds no barrier to a TIRx kernel, except within a tile primitive"
        verdict = replace(verdict, blame=on_host.barriers_by, no_cause=why)
    if verdict.outcome == "pass":
        verdict = replace(verdict, unexercised=(*on_host.unexercised, *verdict.unexercised))
        if on_host.writes_nothing:
            verdict, bad_sizes = as_not_checked(verdict, WRITES_NOTHING), "writes_nothing"
    evidence = replace(verdict.evidence, notes=(*verdict.evidence.notes, *notes))
    return replace(verdict, evidence=evidence), bad_sizes


def with_trace(verdict: Verdict, traced: Traced) -> Verdict:
    """Return the verdict with its cause, and with the blame where the trace settles it."""
    cause = traced.cause
    if cause is not None and not cause.has_evidence:  # there is none to find, so it need not be traced again
        cause = dataclasses.replace(cause, facts=())
    return replace(verdict, cause=cause, no_cause=traced.no_cause, blame=traced.blame or verdict.blame)


def compared_with_stock(verdict: Verdict, stock: Verdict) -> Verdict:
    """Assign the cause and blame of a kernel that a script lowered with passes of its own.

    `stock` is the verdict on the same function with TVM's pipeline alone.
    """
    if stock.symptom == verdict.symptom:
        return replace(verdict, cause=stock.cause, no_cause=stock.no_cause, blame=stock.blame)
    if stock.outcome == "pass":
        why = "the script lowers with passes of its own, and without them the kernel passes"
        return replace(verdict, no_cause=why, blame="schedule")
    return replace(verdict, no_cause="the script lowers with passes of its own", blame="unknown")


def as_not_checked(verdict: Verdict, reason: str) -> Verdict:
    """Return a `not_checked` verdict that keeps only where the kernel ran."""
    kept = {name: getattr(verdict, name) for name in ("executor", "ran_on", "reference", "checks")}
    return Verdict("not_checked", reason=reason, **kept)


def _takes_integers(on_host: HostReference) -> bool:
    return any(
        buffer["role"] == "input" and "int" in buffer["dtype"]
        for each in on_host.sets
        for buffer in each["buffers"]
    )


def _with_inspections(seen: Observation, inspections: dict[str, Observation], required: bool) -> Observation:
    """Merge the sanitizer's results into a run's.

    The device's own symptom stands where it has one, so that it does not depend on which tools are installed.
    """
    if not inspections:
        return seen
    inspected = worst(inspections.values())
    found = inspected.evidence
    if inspected.outcome == "fault" and seen.outcome != "fault":
        return replace(inspected, evidence=replace(found, notes=(*found.notes, _ONLY_INSPECTED)))
    if required and inspected.outcome == "not_checked" and seen.outcome == "pass":
        return not_checked(f"the run passed, unsanitized: {found.message}")
    remark = "; ".join(filter(None, (each.evidence.message for each in inspections.values())))
    notes = {
        "pass": remark or "found nothing",
        "not_checked": f"no answer: {found.message}",
        "fault": found.message,
    }
    evidence = replace(
        seen.evidence,
        accesses=found.accesses or seen.evidence.accesses,
        line=found.line,
        notes=(*seen.evidence.notes, f"compute-sanitizer: {notes[inspected.outcome]}"),
    )
    return replace(seen, evidence=evidence)


def _rule_for(seen: Observation) -> Rule:
    return RULES[seen.rule] if seen.rule else diagnose(seen.evidence.message, seen.stage or "launch")


def has_oversized_cache(case: Case, kernel: Kernel, shared_read: int | None) -> bool:
    """Whether a shared array is far larger than any tile or padding of the schedule explains."""
    if case.is_raw or any(step.op in ("storage_align", "transform_layout") for step in case.steps):
        return False
    longest = max(map(int, _SHARED_ARRAY.findall(kernel.source)), default=0)
    return longest > _OVERSIZED * min(
        sum(math.prod(buffer.shape) for buffer in kernel.buffers), shared_read or math.inf
    )


def _cell_result(cell: Cell, observations: list[Observation]) -> CellResult:
    seen = worst(observations)
    return CellResult(
        cell.start,
        cell.parent,
        seen.outcome,
        _rule_for(seen).fault if seen.outcome == "fault" else None,
        runs=len(observations),
        failures=sum(each.outcome == "fault" for each in observations),
        reason=_reason(seen) if seen.outcome == "not_checked" else None,
    )


def _blame(rule: Rule, seen: Observation, case: Case | None, unsound: Sequence[BrokenRule]) -> Blame:
    if case is None or case.is_raw:
        return rule.blame or "unknown"  # nobody can say who wrote a raw kernel's fault
    if case.scheduled_by_tvm:  # even a schedule that breaks a rule is then TVM's own work
        return "compiler" if rule.blame in (None, "schedule") else rule.blame
    if rule.blame in ("schedule", "environment"):
        return rule.blame
    if any(not broken.undecided for broken in unsound):
        return "schedule"
    if unsound:
        return "unknown"
    if rule.blame:
        return rule.blame
    # A primitive's failed check may be TVM's way of refusing a bad argument.
    if seen.stage == "schedule" and rule.fault == "compiler_error":
        return "unknown"
    return "compiler"


def _reason(seen: Observation) -> str:
    """Return the message in one line. A ScheduleError prints the whole function before its cause."""
    message = seen.evidence.message
    cause = message.rpartition("Error message: ")[2].strip().partition("\n")[0]
    return ": ".join([*seen.evidence.notes[:1], cause[:500]]) if seen.outcome == "rejected" else cause


def _shortened(message: str) -> str:
    half = _MESSAGE_LENGTH // 2
    return message if len(message) <= _MESSAGE_LENGTH else f"{message[:half]}\n[…]\n{message[-half:]}"
