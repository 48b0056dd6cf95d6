"""The handler of Trace: from a case and its symptom to its Cause, or to the reason why there is none."""

import contextlib
import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any

from repro.compilers.tvm.cause import schedule_errors
from repro.compilers.tvm.cause.damage import damage_name, gravest, misprinted_form
from repro.compilers.tvm.cause.facts import facts_of_codegen, facts_of_step
from repro.compilers.tvm.cause.frames import frame_of
from repro.compilers.tvm.cause.ir_dump import dump_ir, probe_of
from repro.compilers.tvm.cause.search import Verify, distinct, first_bad_step, misleading_step
from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.cause.verifier import Verifier, Violations
from repro.compilers.tvm.evaluator.machine import Undecided, Violation
from repro.compilers.tvm.ir.constants import Unsupported, value_at
from repro.compilers.tvm.ir.nodes import Node, kind, target_from, thread_axis, walk
from repro.compilers.tvm.lowering.functions import function_for, parameters_of
from repro.compilers.tvm.messages.lowering import Trace
from repro.isolate.serving import announce, leave_note
from repro.model.cause import ADDS_OVERFLOW, HUGE_PROGRAM, SLOW_PROGRAM_CHARACTERS, Cause, Damage, Traced
from repro.model.facts import Fact
from repro.model.primitives import EXPANDED

_CODEGEN = Snapshot("codegen", "codegen")
_CRASH = "compiler-crash"  # the diagnosis of a signal, which leaves no frame
_LOWERINGS = 12  # LoopPartition, for one, makes other choices from run to run


class _LoweredDifferently(Exception):
    """TVM compiled the case differently from the run that failed."""


def trace(request: Trace) -> Traced:
    """Find the cause. Each step is left as a note before it runs, since it is the culprit if TVM dies."""
    announce("cause")
    try:
        function = function_for(request.workload)
    except Exception as error:
        damage = Damage(request.error, request.workload["operator"])
        return Traced(Cause("workload", "workload", str(damage), frame=frame_of(error)))
    target, steps = target_from(request.target), request.steps
    try:
        # Any step may trip over the empty loop of a function that is wrong to begin with.
        is_suspect = request.symptom == "error" and _has_empty_loop(function)
        if is_suspect and (found := _Tracer(request, SnapshotRecorder(function), [], target).of_workload()):
            return found
        if len(steps) == 1 and steps[0]["op"] in EXPANDED:
            on_rule = partial(_note, request, "rule")
            chosen = schedule_errors.expand_or_blame(function, steps[0], target, on_rule)
            if isinstance(chosen, tuple):
                return Traced(Cause("rule", chosen[0], request.error, frame=frame_of(chosen[1])))
            steps = chosen
        for _ in range(_LOWERINGS):
            recorder = SnapshotRecorder(function, partial(_begin, request))
            recorder.record(steps, target, request.context)
            leave_note(None)
            with contextlib.suppress(_LoweredDifferently):
                return _Tracer(request, recorder, steps, target).trace()
        why = f"TVM compiles this case differently each time, and {_LOWERINGS} tries did not show it"
        return Traced(no_cause=why)
    except Undecided as reason:
        return Traced(no_cause=str(reason), is_too_large=reason.is_too_large)


def _has_empty_loop(function: Node) -> bool:
    extents = (statement.extent for statement, _ in walk(function.body) if kind(statement) == "For")
    return any(kind(extent) == "IntImm" and int(extent) <= 0 for extent in extents)


def _begin(request: Trace, step: Snapshot) -> None:
    """Note the step. Give up on a timeout in a huge program, where chance decides which step is too slow."""
    sizes = (len(each.script()) for each in step.functions)
    if request.symptom == "slow" and sum(sizes) > SLOW_PROGRAM_CHARACTERS:
        raise Undecided(HUGE_PROGRAM)
    may_die = request.error == _CRASH and step.kind != "codegen"
    _note(request, step.kind, step.name, step.step, facts_of_step(step, None, {}) if may_die else ())


def _note(
    request: Trace, of_kind: Any, name: str, step: int | None = None, facts: tuple[str, ...] = ()
) -> None:
    announce("cause")  # each step has the whole deadline
    leave_note(Cause(of_kind, name, request.error, step=step, facts=facts))


class _Tracer:
    """Finds the cause in one recording of a case."""

    def __init__(
        self, request: Trace, recorder: SnapshotRecorder, steps: list[dict[str, Any]], target: Node
    ) -> None:
        self._request, self._recorder, self._steps, self._target = request, recorder, steps, target
        self._snapshots, self._raiser = distinct(recorder.snapshots), recorder.running or _CODEGEN
        first, self._sizes = recorder.snapshots[0], request.workload.get("sizes", {})
        parameters = request.parameters or parameters_of(first.function, self._sizes)
        asynchronous = bool(request.context.get("config", {}).get("tirx.use_async_copy"))
        arguments = first, parameters, request.seed, request.tolerance, asynchronous, self._sizes
        self._new_verifier = partial(Verifier, *arguments)
        self._verifier = self._new_verifier()
        self._place = "tvmscript" if "source" in request.workload else request.workload["operator"]

    def trace(self) -> Traced:
        symptom, has_raised = self._request.symptom, self._recorder.error is not None
        if symptom == "slow":
            why = "no step takes that long by itself: the program is large"
            return Traced(no_cause=HUGE_PROGRAM if has_raised else why, is_too_large=True)
        if symptom not in ("unsound", "unbound") and has_raised != (symptom in ("error", "refusal")):
            raise _LoweredDifferently
        match symptom:
            case "error" | "source":
                return self._of_error()
            case "refusal":
                return self._of_schedule(self._blame(self._raiser, self._request.error))
            case "misaligned":
                return self._search(self._snapshots, self._verifier.misalignments) or self._after_the_ir()
            case "run":
                found = self._search(self._snapshots, self._verifier.validate)
                return found or self._of_overflow() or self._after_the_ir()
            case "limit":
                return self._of_limit()
            case "unsound":
                step, message = schedule_errors.unsound_step(self._recorder.scheduling, self._steps)
                return self._of_schedule(self._blame(step, "unsound-schedule", message))
        why = "no step is wrong: the schedule lacks one that binds this work"
        return self._of_schedule(Traced(no_cause=why))

    def of_workload(self) -> Traced | None:
        return self._search(self._snapshots[:1], self._verifier.validate)

    def _of_error(self) -> Traced:
        """Blame the step that raised, or the code generator, unless its input was invalid or wrong."""
        invalid = self._search(self._snapshots, self._fatal)
        found = invalid or self._blame(self._raiser, self._request.error)
        if self._raiser.kind == "codegen" and not invalid:  # it must print any valid program, right or wrong
            return found
        valid = self._snapshots[: first_bad_step(self._snapshots, self._fatal) if invalid else None]
        # An overrun that changes no output explains no error. If the case is too large, what is known stands.
        with contextlib.suppress(Undecided):
            if valid and "wrong-output" in self._verifier.validate(valid[-1]):
                earlier = self._search(valid, self._verifier.validate)
                return earlier if earlier and earlier.cause and earlier.cause.kind != "workload" else found
        return found

    def _fatal(self, snapshot: Snapshot) -> Violations:
        return self._verifier.fatal(snapshot, self._raiser.name, self._request.error)

    def _of_overflow(self) -> Traced | None:
        """Blame the step whose result is right for unbounded integers, and wrong for those of a GPU."""
        dtypes = {each["dtype"] for each in self._request.parameters if each["role"] == "input"}
        if "source" not in self._request.workload or dtypes.isdisjoint(("int32", "int64")):
            return None
        found = self._search(self._snapshots, self._new_verifier(wraps=True).validate)
        if found is None or found.cause is None or found.cause.kind == "workload":
            return None
        return dataclasses.replace(found, cause=dataclasses.replace(found.cause, damage=ADDS_OVERFLOW))

    def _after_the_ir(self) -> Traced:
        """Report that the last IR is right, so that the fault comes after it."""
        failing, recorded = (sorted(each.source.split()) for each in (self._request, self._recorder))
        if failing and failing != recorded:  # sorted, since kernels are printed in no fixed order
            raise _LoweredDifferently
        scheduled = self._recorder.scheduling[-1]
        for loop in filter(thread_axis, scheduled.statements("For")):
            with contextlib.suppress(Unsupported):
                if value_at(loop.extent, self._sizes) == 0:
                    why = "the fault lies in TVM's runtime, which launches an extent of 0 as 1"
                    return Traced(no_cause=why)
        form = misprinted_form(scheduled.function)
        blamed = self._blame(_CODEGEN, "")
        facts = blamed.cause and blamed.cause.facts
        return Traced(is_right=True, shown=blamed.shown, form=form, facts=facts or ())

    def _of_limit(self) -> Traced:
        snapshot, message = schedule_errors.step_over_limit(self._recorder, self._request.error, self._sizes)
        if snapshot.kind == "pass":
            violation = Violation("oversized-buffer", message)
            return self._blame(snapshot, violation.kind, message, (snapshot, violation))
        damage = Damage(self._request.error, self._place if snapshot.kind == "workload" else None)
        return self._of_schedule(self._blame(snapshot, str(damage), message))

    def _search(self, snapshots: Sequence[Snapshot], verify: Verify) -> Traced | None:
        """Blame the first bad step, or the step that misled it. Return None if the last snapshot verifies."""
        if not verify(snapshots[-1]):
            return None
        at = first_bad_step(snapshots, verify)
        bad, seen = snapshots[at], gravest(verify(snapshots[at]))
        culprit, violation = misleading_step(snapshots[:at], bad, self._verifier) or (bad, seen)
        damage = damage_name(culprit, violation, self._place)
        detail = violation.message + ("" if culprit is bad else f". After {bad.name}, {seen.message}")
        return self._blame(culprit, damage, detail, (bad, seen), verify(bad))

    def _blame(
        self,
        step: Snapshot,
        damage: str,
        detail: str = "",
        seen: tuple[Snapshot, Violation] | None = None,
        violations: Violations | None = None,
    ) -> Traced:
        """Return a trace that blames `step`. `seen` is the first bad snapshot, with its gravest violation."""
        error = self._recorder.error if step is self._raiser else None
        frame = frame_of(error) if error else None
        facts = None if frame else self._facts(step, violations or {})
        if facts is not None and seen and step.kind != "rule" and seen[0] is not step:
            facts = (*facts, str(Fact.MISLEADS))
        cause = Cause(step.kind, step.name, damage, detail, step.step, frame, facts)
        if not self._request.dump_ir:
            return Traced(cause)
        probe = seen and probe_of(*seen)
        return Traced(cause, shown=dump_ir(self._recorder, step, probe))

    def _facts(self, step: Snapshot, violations: Violations) -> tuple[str, ...]:
        if step.kind == "codegen":
            return facts_of_codegen(self._recorder.scheduling[-1], self._recorder.snapshots[-1])
        if step.kind not in ("primitive", "pass"):
            return ()
        if step is self._raiser:
            return facts_of_step(step, None, {})
        recorded = self._recorder.snapshots
        return facts_of_step(recorded[recorded.index(step) - 1], step, violations)

    def _of_schedule(self, traced: Traced) -> Traced:
        """Return the trace of an invalid schedule. If TVM chose the steps, blame the rule that did."""
        workload, scheduling = self._request.workload, self._recorder.scheduling
        # Where no steps can say what dlight did, the case holds the function from before it.
        earlier = None if self._steps else workload.get("unscheduled")
        if not self._request.by_tvm or (traced.cause and not (self._steps or earlier)):
            return traced
        if not (self._steps or earlier):
            return Traced(no_cause="TVM made this function, and none of its rules schedules it")
        first = function_for(workload | {"source": earlier}) if earlier else scheduling[0].function
        name = schedule_errors.rule_that_gives(first, scheduling[-1].function, self._target)
        if name is None and traced.cause and earlier:
            return traced
        if name is None:
            why = "TVM chose these steps, and a MetaSchedule trace does not say which rule chose which"
            return Traced(no_cause=why)
        cause = traced.cause or Cause("rule", name, self._request.error)
        return self._blame(Snapshot("rule", name), cause.damage, cause.detail, self._first_violation())

    def _first_violation(self) -> tuple[Snapshot, Violation] | None:
        """Return where an invalid schedule first has a violation, if an IR dump is wanted and it has one."""
        snapshots, validate = self._snapshots, self._verifier.validate
        with contextlib.suppress(Undecided):
            if self._request.dump_ir and self._recorder.error is None and validate(snapshots[-1]):
                bad = snapshots[first_bad_step(snapshots, validate)]
                return bad, gravest(validate(bad))
        return None
