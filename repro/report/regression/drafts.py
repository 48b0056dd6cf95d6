"""The tests that might show a fault, the best first. Only running one tells whether it does."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.model.case import Case
from repro.model.cause import Traced
from repro.model.checked import Checked
from repro.model.errors import HarnessError, InputError
from repro.model.script_text import scalar_parameters
from repro.model.verdict import is_run_time
from repro.model.workloads import Graph, Named, Shipped, TVMScript
from repro.report.regression import barriers, checks, running
from repro.report.regression.controls import Controls
from repro.report.regression.layout import Code
from repro.report.regression.running import Runs
from repro.report.regression.subjects import around_pass, given_to_pass, scheduled, serial, spellings

Check = Callable[[Case], Code | None]  # None for a control to which the check cannot be put
Run = Callable[[Runs, str], Code | None]  # takes the target as code
_MISMATCH, _ASSERTION, _ILL_FORMED = "Not equal to tolerance", "AssertionError", "undefined variable"
# By a violation or a diagnosis rule, whether the access is a write.
_OVERRUNS = {
    "read-outside": False,
    "write-outside": True,
    "out-of-bounds-read": False,
    "out-of-bounds-write": True,
}
_TRAPS = ("misaligned_address", "resource_limit", "launch_failure")


@dataclass(frozen=True)
class Draft:
    """A test, with the same test of each control. The words of a control complete "It passes ..."."""

    code: Code
    controls: Iterable[tuple[str, Code]]
    says: str | None = None  # a part of its error, where that is not the fault's own
    needs_gpu: bool = False


def _as_it_is(case: Case) -> Case:
    return case


class Drafts:
    """Proposes the tests of one failure. `case` is that of `failing`, in the form in which it is printed."""

    def __init__(
        self, harness: Harness, failing: Checked, traced: Traced, case: Case, nearest: Case | None
    ) -> None:
        self._harness, self._failing, self._cause, self._shown = harness, failing, traced.cause, traced.shown
        self._kind = traced.cause.kind if traced.cause and not isinstance(case.workload, Graph) else None
        self._probe = traced.shown.probe if traced.shown and self._kind else None
        self._harm = self._probe.harm if self._probe else None
        self._arch = failing.verdict.ran_on["arch"]
        is_hidden = self._kind == "primitive" and lets_tvm_choose(case)
        self._case = with_readable_names(failing.case) if is_hidden else case
        self._controls = Controls(harness, self._case, failing, nearest)

    def __iter__(self) -> Iterator[Draft]:
        verdict = self._failing.verdict
        if self._kind == "primitive":
            yield from self._of_the_primitive()
        if self._kind == "pass":
            yield from self._of_the_pass()
        if verdict.stage == "schedule" and not isinstance(self._case.workload, Graph):
            yield from self._of_the_case(lambda case: checks.is_well_formed("sch.mod"))
        elif verdict.stage in ("schedule", "lower", "compile"):
            yield from self._of_the_case(
                self._compiles, _ASSERTION if verdict.fault == "missing_thread_binding" else None
            )
        else:
            yield from self._of_a_run()

    def _of_the_primitive(self) -> Iterator[Draft]:
        """Yield tests that end with the guilty step. Their control is the schedule up to that step."""
        assert self._cause is not None
        count, name = self._cause.step or 0, self._cause.name
        if [step.op for step in self._case.steps[count - 1 : count]] != [name]:
            return
        after, before = (
            serial(replace(self._case, steps=self._case.steps[:end])) for end in (count, count - 1)
        )
        found = [(self._in_bounds('sch.mod["main"]', after, ""), running.OUT_OF_BOUNDS)]
        if self._harm == "undefined-variable":
            found.append((checks.is_well_formed("sch.mod"), _ILL_FORMED))
        if is_run_time(self._failing.verdict.symptom):
            found.append((self._run(Runs.agrees_with_the_cpu, running.CPU)(after), _MISMATCH))
        for check, says in found:
            if check:
                control = f"without the last step, `{name}`", scheduled(before) + check
                yield Draft(scheduled(after, (name, len(after.steps))) + check, [control], says)

    def _of_the_pass(self) -> Iterator[Draft]:
        """Yield tests that run the guilty pass alone, on each spelling of its input as TVMScript."""
        assert self._cause is not None
        shown, probe, name = self._shown, self._probe, self._cause.name
        if shown is None or shown.before.count("@T.prim_func") != 1:
            return
        if shown.after is not None and (probe is None or probe.after != name):  # the harm shows only later
            return
        target, subject = checks.target_of(self._case, self._arch), partial(given_to_pass, name, self._case)
        gap = barriers.gap_between(shown.after, probe.sites) if shown.after and probe else None
        scripts, sound = spellings(shown.before, target), checks.is_well_formed("mod")
        for script in dict.fromkeys(scripts):
            check, says = self._in_bounds('mod["main"]', self._case, shown.after), running.OUT_OF_BOUNDS
            others = [("with the pass left out", given_to_pass(None, self._case, script))]
            if shown.after is None:
                inputs = (
                    (words, spellings(text, target)[scripts.index(script)]) for words, text in self._inputs
                )
                check, says, others = (
                    sound,
                    "",
                    [*((words, subject(text)) for words, text in inputs), *others],
                )
            elif self._harm == "undefined-variable":
                check, says = sound, _ILL_FORMED
            elif gap and self._harm == "shared-race" and (mended := barriers.with_barrier(script, gap)):
                check, says = checks.has_a_barrier_between(*gap), _ASSERTION
                others = [("with the barrier written into its input", subject(mended))]
            if check:
                yield Draft(subject(script) + check, [(words, code + check) for words, code in others], says)
        if check := self._in_bounds("seen[0]", self._case, shown.after):
            after, before = (
                around_pass(name, self._case, target, when) + check for when in ("after", "before")
            )
            yield Draft(after, [("on the function as it is before the pass", before)], running.OUT_OF_BOUNDS)

    def _of_a_run(self) -> Iterator[Draft]:
        """Yield tests of the whole schedule or model for a fault at run time, those with no GPU first."""
        case = self._case
        if self._harm == "divergent-barrier":
            for node in ("IfThenElse", "For"):
                yield from self._of_the_case(
                    partial(checks.has_no_barrier_in, node, arch=self._arch), _ASSERTION
                )
        if self._kind == "workload" and isinstance(
            case.workload, Named
        ):  # it needs no step, and has no threads
            in_bounds = partial(self._in_bounds, "func", script="")
            yield from self._of_the_case(in_bounds, running.OUT_OF_BOUNDS, partial(replace, steps=()))
        elif self._kind in ("workload", "rule"):
            in_bounds = partial(self._in_bounds, 'sch.mod["main"]', script=None)
            yield from self._of_the_case(in_bounds, running.OUT_OF_BOUNDS)
        is_the_operator = self._cause is not None and self._cause.kind == "workload"
        has_threads = isinstance(case.workload, Shipped) and not case.steps
        runs: list[Run] = [Runs.gives_the_reference]
        if not (is_the_operator or has_threads):
            runs.insert(0, Runs.agrees_with_the_cpu)
        if isinstance(case.workload, Graph):
            yield from self._of_the_case(self._run(Runs.gives_the_reference, running.CPU), _MISMATCH)
        elif is_the_operator and not has_threads:
            yield from self._of_the_case(
                self._run(runs[0], running.CPU), _MISMATCH, partial(replace, steps=())
            )
        elif self._kind in ("primitive", "pass") and not (has_threads or lets_tvm_choose(case)):
            yield from self._of_the_case(self._run(runs[0], running.CPU), _MISMATCH, serial)
        is_plain = case.target.arch == "native" and not case.target.attributes
        target = '"cuda"' if is_plain else checks.target_of(case, self._arch)
        if self._cause and is_the_operator and self._cause.done.name == "unset-output":
            written = self._run(Runs.writes_its_output, target)
            yield from self._of_the_case(written, running.UNWRITTEN, needs_gpu=True)
        if self._failing.verdict.fault == "data_race":  # a GPU would show it only by chance
            return
        for run in [Runs.launches] if self._failing.verdict.fault in _TRAPS else runs:
            yield from self._of_the_case(self._run(run, target), needs_gpu=True)

    def _of_the_case(
        self,
        check: Check,
        says: str | None = None,
        edit: Callable[[Case], Case] = _as_it_is,
        needs_gpu: bool = False,
    ) -> Iterator[Draft]:
        """Yield the test of the whole case after `edit`, if the check applies. Controls are other cases."""
        refusable, controls = None, iter(self._controls)
        if self._cause and self._kind == "primitive" and (count := self._cause.step):
            refusable = self._cause.name, len(edit(replace(self._case, steps=self._case.steps[:count])).steps)
            shorter = (
                f"without `{self._cause.name}`",
                replace(self._case, steps=self._case.steps[: count - 1]),
            )
            if self._failing.verdict.stage == "schedule":
                controls = itertools.chain(self._controls.nearest, [shorter])
        tests = ((words, scheduled(edit(case)) + code) for words, case in controls if (code := check(case)))
        if own := check(self._case):
            yield Draft(scheduled(edit(self._case), refusable) + own, tests, says, needs_gpu)

    def _compiles(self, case: Case) -> Code:
        arch = self._arch if case.target.arch == self._case.target.arch else self._harness.arch_for(case)
        return checks.compiles(case, arch or self._arch, with_nvrtc=self._failing.verdict.stage == "compile")

    def _run(self, run: Run, target: str) -> Check:
        return lambda case: run(runs, target) if (runs := self._runs_of(case)) else None

    def _in_bounds(self, function: str, case: Case, script: str | None) -> Code | None:
        """Return the check of bounds, if the fault is an overrun. `script` is as for `stays_in_bounds`."""
        verdict = self._failing.verdict
        writes = _OVERRUNS.get(self._harm or str(verdict.rule))
        if writes is None or not is_run_time(verdict.symptom) or not (runs := self._runs_of(case)):
            return None
        return runs.stays_in_bounds(function, writes, script)

    def _runs_of(self, case: Case) -> Runs | None:
        """Return the writer of the case's runs, or None if it has no kernel to take their arrays from."""
        kernel, workload = self._failing.kernel, case.workload
        try:
            if workload != self._case.workload:
                lowered = self._harness.tvm.lower(case, self._arch, fresh=False).kernel
                kernel = lowered and self._harness.tvm.with_reference(lowered, workload).kernel
        except (HarnessError, InputError):
            return None
        sizes = workload.sizes if isinstance(workload, TVMScript | Shipped) else {}
        scalars = {at: sizes[name] for at, name in self._scalars.items()}
        return Runs(case, kernel, scalars) if kernel else None

    @cached_property
    def _scalars(self) -> dict[int, str]:
        """The names of the function's scalar parameters, by position."""
        if isinstance(workload := self._case.workload, Shipped):  # only TVM has its text
            listed = self._harness.tvm.stages(self._case, self._arch)
            return scalar_parameters(listed.stages[0].text or "") if listed else {}
        return scalar_parameters(workload.source) if isinstance(workload, TVMScript) else {}

    @cached_property
    def _inputs(self) -> list[tuple[str, str]]:
        """What the guilty pass is given in the nearest passing case, if it runs there."""
        assert self._cause is not None
        for words, case in self._controls.nearest:
            listed = self._harness.tvm.stages(case, self._arch)
            names = [stage.name for stage in listed.stages] if listed else []
            if listed and self._cause.name in names:
                texts = [stage.text for stage in listed.stages[: names.index(self._cause.name)] if stage.text]
                return [(f"on the pass's input for the same schedule {words}", texts[-1])]
        return []
