"""The handler of a Trace: from a case and the sign that it gave, to its Cause or to why there is none."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

from repro.compilers.tvm.cause import rules, schedule_errors
from repro.compilers.tvm.cause.damage import damage_name, gravest, misprinted_form
from repro.compilers.tvm.cause.ir_dump import probe_of, show
from repro.compilers.tvm.cause.latent import latent_flaw
from repro.compilers.tvm.cause.search import distinct, last_turn
from repro.compilers.tvm.cause.snapshots import Snapshot, SnapshotRecorder
from repro.compilers.tvm.cause.suspected import suspected_flaws
from repro.compilers.tvm.cause.verifier import Examiner, Findings
from repro.compilers.tvm.evaluator.machine import Undecided, Violation
from repro.compilers.tvm.ir.constants import Unsupported, value_at
from repro.compilers.tvm.ir.nodes import Node, kind, target_from, thread_axis, walk
from repro.compilers.tvm.lowering.functions import function_for, parameters_of
from repro.compilers.tvm.messages.lowering import Trace
from repro.isolate.serving import announce, leave_note
from repro.model.cause import ADDS_OVERFLOW, HUGE_PROGRAM, SLOW_PROGRAM_CHARACTERS, Cause, Damage, Traced
from repro.model.primitives import EXPANDED

_CODEGEN = Snapshot("codegen", "codegen", None)
_MISALIGNED = ("misaligned-copy", "misaligned-fragment")
_LOWERINGS = 12  # LoopPartition, for one, makes other choices from run to run


class _LoweredOtherwise(Exception):
    """This recorder is not the one that failed."""


def trace(request: Trace) -> Traced:
    """The step that is running is left as a note, since it is the cause if TVM dies in it."""
    announce("cause")
    try:
        function = function_for(request.workload)
    except Exception:
        return Traced(Cause("workload", "workload", str(Damage(request.error, request.workload["operator"]))))
    target, steps = target_from(request.target), request.steps
    try:
        # Any step may trip over the empty loop of a function that is wrong to begin with.
        is_suspect = request.sign == "error" and _has_empty_loop(function)
        if is_suspect and (
            found := _Tracer(request, SnapshotRecorder(function), [], target).harm_of_workload()
        ):
            return found
        if len(steps) == 1 and steps[0]["op"] in EXPANDED:
            chosen = rules.expand_or_blame(
                function, steps[0], target, lambda name: _note(request, "rule", name)
            )
            if isinstance(chosen, str):
                return Traced(Cause("rule", chosen, request.error))
            steps = chosen
        for _ in range(_LOWERINGS):
            recorder = SnapshotRecorder(function, lambda step: _begin(request, step))
            recorder.record(steps, target, request.context)
            leave_note(None)
            with contextlib.suppress(_LoweredOtherwise):
                return _Tracer(request, recorder, steps, target).trace()
        return Traced(
            no_cause=f"TVM compiles this case differently each time, and {_LOWERINGS} tries did not show it"
        )
    except Undecided as reason:
        return Traced(no_cause=str(reason), is_too_large=reason.is_too_large)


def _has_empty_loop(function: Node) -> bool:
    extents = (statement.extent for statement, _ in walk(function.body) if kind(statement) == "For")
    return any(kind(extent) == "IntImm" and int(extent) <= 0 for extent in extents)


def _begin(request: Trace, step: Snapshot) -> None:
    """Any step is slow on a huge program, and which of them passes the deadline is chance."""
    functions = (step.function, *step.kernels.values())
    if request.sign == "slow" and sum(len(each.script()) for each in functions) > SLOW_PROGRAM_CHARACTERS:
        raise Undecided(HUGE_PROGRAM)
    _note(request, step.kind, step.name, step.step)


def _note(request: Trace, of_kind: Any, name: str, step: int | None = None) -> None:
    announce("cause")  # each step has the whole deadline
    leave_note(Cause(of_kind, name, request.error, step=step))


class _Tracer:
    def __init__(
        self, request: Trace, recorder: SnapshotRecorder, steps: list[dict[str, Any]], target: Node
    ) -> None:
        self._request, self._recorder, self._steps, self._target = request, recorder, steps, target
        self._snapshots = distinct(recorder.snapshots)
        first, sizes = recorder.snapshots[0], request.workload.get("sizes", {})
        self._examiner_that = functools.partial(
            Examiner,
            first,
            request.parameters or parameters_of(first.function, sizes),
            request.seed,
            request.tolerance,
            asynchronous=bool(request.context.get("config", {}).get("tirx.use_async_copy")),
            sizes=sizes,
        )
        self._examiner = self._examiner_that()

    def trace(self) -> Traced:
        request, recorder = self._request, self._recorder
        if request.sign == "slow":
            why = "no step takes that long by itself: the program is large"
            return Traced(no_cause=HUGE_PROGRAM if recorder.error else why, is_too_large=True)
        if request.sign not in ("unsound", "unbound") and (recorder.error is None) == (
            request.sign in ("error", "refusal")
        ):
            raise _LoweredOtherwise
        match request.sign:
            case "error" | "source":
                return self._of_error()
            case "refusal":
                return self._of_refusal()
            case "misaligned":
                return self._of_misalignment()
            case "run":
                return (
                    self._turn(self._snapshots, self._examiner.harm)
                    or self._of_overflow()
                    or self._after_the_ir()
                )
            case "limit":
                return self._of_limit()
            case "unsound":
                found = schedule_errors.unsound_step(recorder.scheduling, self._steps)
                return self._chosen(self._blame(found[0], "unsound-schedule", found[1]))
        return self._chosen(Traced(no_cause="no step is wrong: the schedule lacks one that binds this work"))

    def harm_of_workload(self) -> Traced | None:
        return self._turn(self._snapshots[:1], self._examiner.harm)

    def _of_error(self) -> Traced:
        """The step that raised, or the code generator, unless it was handed a wrong program."""
        raiser = self._recorder.running or _CODEGEN
        flawed = self._turn(self._snapshots, self._fatal_flaws)
        found = flawed or self._blame(raiser, self._request.error)
        if raiser.kind == "codegen" and not flawed:  # it prints any valid program, whatever that computes
            return found
        valid = list(self._snapshots)
        del valid[last_turn(valid, self._fatal_flaws) if flawed else len(valid) :]
        # An overrun that changes no output explains no error. If the case is too large, what is known stands.
        with contextlib.suppress(Undecided):
            if valid and "wrong-output" in self._examiner.harm(valid[-1]):
                earlier = self._turn(valid, self._examiner.harm)
                return earlier if earlier and earlier.cause and earlier.cause.kind != "workload" else found
        return found

    def _fatal_flaws(self, snapshot: Snapshot) -> Findings:
        found = dict(self._examiner.flaws(snapshot))
        found.pop("variable-extent", None)  # later passes may yet fold it to a constant
        program, first = self._examiner.program(snapshot), self._examiner.program(self._snapshots[0])
        suspected = suspected_flaws(str(self._recorder.error), snapshot.function, program, first)
        return found | {damage.harm: damage for damage in suspected}

    def _of_refusal(self) -> Traced:
        """The refusing step is named, unless a pass made the form that it refuses."""
        assert self._recorder.running is not None

        def extent(snapshot: Snapshot) -> Findings:
            return {
                harm: it for harm, it in self._examiner.flaws(snapshot).items() if harm == "variable-extent"
            }

        if self._request.error == "extent-not-constant":
            earlier = self._turn(self._snapshots, extent)
            if earlier is not None and earlier.cause is not None and earlier.cause.kind == "pass":
                return earlier
        return self._chosen(self._blame(self._recorder.running, self._request.error))

    def _of_misalignment(self) -> Traced:
        """A vector may lie anywhere in TIR, so only a copy or a fragment can be misaligned before CUDA."""

        def copies(snapshot: Snapshot) -> Findings:
            return {harm: it for harm, it in self._examiner.harm(snapshot).items() if harm in _MISALIGNED}

        return self._turn(self._snapshots, copies) or self._after_the_ir()

    def _of_overflow(self) -> Traced | None:
        """The step whose result is right for unbounded integers, and wrong for those of a GPU."""
        dtypes = {each["dtype"] for each in self._request.parameters if each["role"] == "input"}
        if "source" not in self._request.workload or dtypes.isdisjoint(("int32", "int64")):
            return None
        found = self._turn(self._snapshots, self._examiner_that(wraps=True).harm)
        if found is None or found.cause is None or found.cause.kind == "workload":
            return None
        return dataclasses.replace(found, cause=dataclasses.replace(found.cause, damage=ADDS_OVERFLOW))

    def _after_the_ir(self) -> Traced:
        # Kernels are printed in no fixed order.
        if self._request.source and sorted(self._request.source.split()) != sorted(
            self._recorder.source.split()
        ):
            raise _LoweredOtherwise
        if self._launches_nothing():
            return Traced(no_cause="the fault lies in TVM's runtime, which launches an extent of 0 as 1")
        form = misprinted_form(self._recorder.scheduling[-1].function)
        return Traced(is_right=True, shown=self._blame(_CODEGEN, "").shown, form=form)

    def _launches_nothing(self) -> bool:
        for loop, _ in walk(self._recorder.scheduling[-1].function.body):
            with contextlib.suppress(Unsupported):
                if thread_axis(loop) and value_at(loop.extent, self._request.workload.get("sizes", {})) == 0:
                    return True
        return False

    def _of_limit(self) -> Traced:
        sizes = self._request.workload.get("sizes", {})
        snapshot, words = schedule_errors.step_over_limit(self._recorder, self._request.error, sizes)
        if snapshot.kind == "pass":
            return self._blame(
                snapshot, "oversized-buffer", words, (snapshot, Violation("oversized-buffer", words))
            )
        is_own = snapshot.kind == "workload" and "source" in self._request.workload
        return self._chosen(self._blame(snapshot, self._request.error + " in tvmscript" * is_own, words))

    def _turn(self, snapshots: Sequence[Snapshot], examine: Callable[[Snapshot], Findings]) -> Traced | None:
        """None where the last snapshot is right."""
        if not examine(snapshots[-1]):
            return None
        at = last_turn(snapshots, examine)
        harmed, seen = snapshots[at], gravest(examine(snapshots[at]))
        culprit, damage = latent_flaw(snapshots[:at], harmed) or (harmed, seen)
        workload = self._request.workload
        operator = "tvmscript" if "source" in workload else workload["operator"]
        name = damage_name(culprit, damage, operator, snapshots[max(at - 1, 0)])
        words = damage.words if culprit is harmed else f"{damage.words}. After {harmed.name}, {seen.words}"
        return self._blame(culprit, name, words, (harmed, seen))

    def _blame(
        self, step: Snapshot, damage: str, detail: str = "", harm: tuple[Snapshot, Violation] | None = None
    ) -> Traced:
        """`harm` is where the program can first be seen to be wrong, and how."""
        cause = Cause(step.kind, step.name, damage, detail, step.step)
        if not self._request.show:
            return Traced(cause)
        probe = harm and probe_of(self._recorder, *harm, self._examiner)
        return Traced(cause, shown=show(self._recorder, step, probe, self._request.context))

    def _chosen(self, traced: Traced) -> Traced:
        """For a mistake of the schedule. Where TVM chose the steps, it is the rule's that chose them."""
        if not self._request.by_tvm:
            return traced
        if not self._steps:
            return (
                traced
                if traced.cause
                else Traced(no_cause="TVM made this function, and none of its rules schedules it")
            )
        scheduling = self._recorder.scheduling
        name = rules.rule_that_gives(scheduling[0].function, scheduling[-1].function, self._target)
        if name is None:
            raise Undecided(
                "TVM chose these steps, and a MetaSchedule trace does not say which rule chose which"
            )
        damage, detail = (
            (traced.cause.damage, traced.cause.detail) if traced.cause else (self._request.error, "")
        )
        return self._blame(Snapshot("rule", name, None), damage, detail, self._harm_to_show())

    def _harm_to_show(self) -> tuple[Snapshot, Violation] | None:
        """Where a wrong schedule's harm first appears, if it is wanted and there is any."""
        snapshots, examine = self._snapshots, self._examiner.harm
        with contextlib.suppress(Undecided):
            if self._request.show and self._recorder.error is None and examine(snapshots[-1]):
                harmed = snapshots[last_turn(snapshots, examine)]
                return harmed, gravest(examine(harmed))
        return None
