"""Finding the Cause of a TVM case's fault: the harness's side of the search in `cause`."""

import dataclasses

import msgspec
from msgspec.structs import replace

from repro.compilers.diagnosis import normalize, rule_named
from repro.compilers.protocol import CheckSource
from repro.compilers.tvm.messages.lowering import Plain, SymptomKind, Trace
from repro.compilers.tvm.opencl_forms import wrong_form
from repro.compilers.tvm.shipped import own_fault
from repro.devices.cuda.rules import NO_ASYNC_COPY
from repro.devices.registry import traits_of
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.case import Case, Rewritten
from repro.model.cause import HUGE_PROGRAM, OPENCL, SLOW_PROGRAM_CHARACTERS, Blame, Cause, Damage, Traced
from repro.model.checked import Checked
from repro.model.settings import Settings
from repro.model.verdict import Fault, Verdict, is_run_time
from repro.model.workloads import TVMScript

# Not a race or a misaligned access: those can rest on what the source leaves open.
_MISCOMPILED: dict[Fault | None, str] = {"wrong_result": "wrong-output", "illegal_address": "wrong-address"}
_WRONG_AS_GIVEN = "the function was wrong once scheduled, and its steps are not known"


def trace(
    workers: Pool, settings: Settings, failing: Checked, check_source: CheckSource, dump_ir: bool
) -> Traced:
    """Find the cause in the IR or, if the last IR is correct, in the code generator or the toolchain."""
    traced = in_the_ir = _through_the_ir(workers, settings, failing, dump_ir)
    verdict, is_cuda = failing.verdict, failing.case.target.kind == "cuda"
    form = None if is_cuda else wrong_form(verdict, failing.kernel)
    if traced.is_right and form:  # the source itself shows it, with no device to check that source
        traced = Traced(Cause("codegen", "codegen", form, verdict.evidence.message), shown=traced.shown)
    elif traced.is_right:
        traced = dataclasses.replace(_after_the_ir(verdict, check_source(), traced.form), shown=traced.shown)
    if not is_cuda and traced.cause and traced.cause.kind == "codegen":
        damage = str(Damage(form or traced.cause.damage, OPENCL))
        traced = dataclasses.replace(traced, cause=dataclasses.replace(traced.cause, damage=damage))
    if traced.cause and not traced.cause.has_evidence:
        traced = dataclasses.replace(traced, cause=dataclasses.replace(traced.cause, facts=in_the_ir.facts))
    return dataclasses.replace(traced, blame=traced.blame or _blame(traced, verdict, failing.case))


def has_correct_ir(workers: Pool, settings: Settings, failing: Checked) -> bool:
    """Whether evaluating TVM's last IR shows no fault, whatever soundness rules the schedule breaks."""
    if isinstance(failing.case, Rewritten) and (failing.case.before or failing.case.after):
        return False  # the trace would be of another program
    as_sound = dataclasses.replace(failing, verdict=replace(failing.verdict, broken_rules=()))
    return _through_the_ir(workers, settings, as_sound, dump_ir=False).is_right


def _through_the_ir(workers: Pool, settings: Settings, failing: Checked, dump_ir: bool) -> Traced:
    case, verdict, kernel = failing.case, failing.verdict, failing.kernel
    assert verdict.fault is not None and verdict.rule is not None
    if verdict.cause and verdict.cause.kind == "workload" and isinstance(case.workload, TVMScript):
        return Traced(verdict.cause)  # its run on the host has shown the violation, before any step
    is_slow_to_compile = (verdict.fault, verdict.stage) == ("timeout", "compile")
    if is_slow_to_compile and kernel and len(kernel.source) > SLOW_PROGRAM_CHARACTERS:
        return Traced(no_cause=HUGE_PROGRAM, is_too_large=True)
    if why := _beyond_tracing(failing):
        return Traced(no_cause=why)
    if (verdict.fault, verdict.stage) == ("compiler_crash", "compile"):
        return Traced(Cause("toolchain", traits_of(verdict.executor).compiler, verdict.rule))
    if own := own_fault(workers, settings, failing):
        return Traced(own)
    assert case.workload is not None
    request = Trace(
        case.workload.plain(),
        msgspec.to_builtins(case.steps),
        case.target.tvm_attributes(verdict.ran_on["arch"]),
        case.target.pass_context(),
        case.scheduled_by_tvm,
        _symptom_kind(verdict),
        damage_of(verdict),
        _parameters(failing),
        kernel.source if kernel and not case.target.unaligned_shared else "",
        kernel.seed if kernel else 0,
        msgspec.to_builtins(kernel.tolerance) if kernel else {},
        dump_ir,
    )
    try:
        # A confirmed case had the long deadline, and needs it to be traced too, unless it hangs.
        is_patient = failing.is_confirmed and verdict.fault != "timeout"
        traced = workers.ask(request, settings.deadline(is_patient))
    except WorkerLost as lost:
        if lost.note and verdict.fault == ("timeout" if lost.timed_out else "compiler_crash"):
            return Traced(msgspec.convert(lost.note, Cause))
        return Traced(no_cause=f"the process that traced it was lost ({lost.cause})")
    is_value = traced.cause and traced.cause.kind == "workload" and traced.cause.done.name == "wrong-output"
    if is_value and verdict.reference == "unscheduled":
        if isinstance(case.workload, TVMScript) and case.workload.unscheduled:
            return Traced(no_cause=_WRONG_AS_GIVEN, blame=None if case.scheduled_by_tvm else "unknown")
        return Traced(no_cause="the evaluator and the reference disagree about the unscheduled function")
    return traced


def _parameters(failing: Checked) -> list[Plain]:
    """Return the kernel's parameters. An output says where it was seen to be wrong, for a slice to follow."""
    buffers = [it for it in failing.kernel.buffers if it.role != "workspace"] if failing.kernel else []
    wrong = failing.verdict.evidence.mismatch
    return [
        msgspec.to_builtins(it) | {"seen_wrong": wrong.index if wrong and wrong.buffer == it.name else None}
        for it in buffers
    ]


def _blame(traced: Traced, verdict: Verdict, case: Case) -> Blame | None:
    """Return whose fault it is where the trace settles that, and otherwise None."""
    cause, workload = traced.cause, case.workload
    if traced.is_too_large and verdict.fault == "timeout" and verdict.stage != "launch":
        return "schedule"
    if cause is None:
        return None
    if cause.kind == "toolchain" and is_run_time(verdict.symptom):
        return "unknown"
    if cause.kind == "workload" and isinstance(workload, TVMScript) and not workload.unscheduled:
        return case.author
    return "compiler" if _is_tvms_defect(cause, verdict) else None


def damage_of(verdict: Verdict) -> str:
    """Return the name of the damage for a culprit that only raises the verdict's error."""
    assert verdict.fault is not None and verdict.rule is not None
    uncaught = verdict.evidence.message.partition("what():")[2]  # as libstdc++ prints an exception
    if verdict.fault == "compiler_crash" and uncaught:
        return f"abort on {normalize(uncaught)}"
    return _check_named(verdict)


def _check_named(verdict: Verdict) -> str:
    # TVM has respelt null checks and the types of expressions, and a defect keeps its name across releases.
    return str(verdict.rule).removesuffix(".has_value()").replace("->dtype.", ".ty().")


def _is_tvms_defect(cause: Cause, verdict: Verdict) -> bool:
    """Whether a step was seen to damage a sound program, and did not merely refuse one."""
    if cause.damage == _check_named(verdict):
        return False
    if cause.kind == "pass":
        return not verdict.broken_rules
    # A primitive must keep the loops' meaning whatever the threads do, so no doubt about those matters.
    return cause.kind == "primitive" and verdict.is_sound and is_run_time(verdict.symptom)


def _beyond_tracing(failing: Checked) -> str | None:
    """Return why no compilation step can be the culprit of this failure, or None if one can."""
    case, verdict = failing.case, failing.verdict
    if verdict.blame == "environment":
        return "the fault lies in the environment, whatever the kernel"
    if verdict.rule in NO_ASYNC_COPY:
        return "no step is wrong: the architecture lacks what the schedule asks for"
    if verdict.rule == "shared-limit-not-raised":
        return "the fault lies in TVM's runtime, after every step of compilation"
    if verdict.fault == "misaligned_address" and case.target.unaligned_shared:
        return (
            "the case declares shared arrays without alignment, as TVM did up to 0.24, so no step is at fault"
        )
    if verdict.fault == "timeout" and verdict.stage not in ("schedule", "lower", "launch"):
        return "the time ran out after TVM had finished"
    is_refused = verdict.stage in ("init", "load")
    if is_refused and verdict.blame != "schedule" and verdict.fault != "resource_limit":
        return "the driver refused the kernel, and the IR does not say why"
    return None


def _symptom_kind(verdict: Verdict) -> SymptomKind:
    assert verdict.fault is not None and verdict.rule is not None
    if verdict.fault == "timeout" and verdict.stage != "launch":
        return "slow"
    if verdict.fault == "missing_thread_binding":
        return "unbound"
    if verdict.fault in ("resource_limit", "invalid_ptx"):
        return "limit"
    if rule_named(verdict.rule, verdict.fault).blame == "schedule":
        return "refusal"
    if not verdict.is_sound:
        return "unsound"
    if verdict.stage in ("schedule", "lower"):
        return "error"
    if verdict.stage == "compile":
        return "source"
    return "misaligned" if verdict.fault == "misaligned_address" else "run"


def _after_the_ir(verdict: Verdict, seen: Verdict | None, form: str | None) -> Traced:
    """Blame the code generator or the toolchain, by `seen`: the verdict of the source on another device."""
    if seen is not None and seen.outcome == "pass" and (miscompiled := _MISCOMPILED.get(verdict.fault)):
        compiler = traits_of(verdict.executor).compiler
        return Traced(Cause("toolchain", compiler, miscompiled, verdict.evidence.message))
    if seen is None or seen.fault == "timeout" or not is_run_time(seen.symptom):
        return Traced(no_cause="the last IR is right, and nothing here shows a fault in the kernel's source")
    damage, accesses = str(seen.rule), seen.evidence.accesses
    if seen.fault == "wrong_result" and form:
        damage = form
    if seen.fault == "misaligned_address" and accesses:
        damage = f"misaligned-{accesses[0].kind}"
    return Traced(Cause("codegen", "codegen", damage, seen.evidence.message))
