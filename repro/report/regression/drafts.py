"""The tests that might show a fault, the best first. Only running one tells whether it does."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.model.case import Case
from repro.model.cause import Traced
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.kernel import Kernel
from repro.model.verdict import is_run_time
from repro.report.regression import barriers, checks, controls
from repro.report.regression.controls import Control
from repro.report.regression.layout import Code
from repro.report.regression.subjects import given_to_pass, scheduled, serial, spellings

Check = Callable[[Case], Code | None]  # None for a control to which the check cannot be put
_MISMATCH, _ASSERTION, _ILL_FORMED = "Not equal to tolerance", "AssertionError", "undefined variable"
_MOST_CONTROLS = 20


@dataclass(frozen=True)
class Draft:
    """A test, with the same test of each control. The words of a control complete "It passes ..."."""

    code: Code
    controls: Iterable[tuple[str, Code]]
    says: str | None = None  # a part of its error, where that is not the fault's own
    needs_gpu: bool = False


class Drafts:
    """Proposes the tests of one failure. `case` is that of `failing`, in the form in which it is printed."""

    def __init__(
        self, harness: Harness, failing: Checked, traced: Traced, case: Case, nearest: Case | None
    ) -> None:
        self._harness, self._failing, self._cause, self._shown = harness, failing, traced.cause, traced.shown
        self._kind = traced.cause.kind if traced.cause else None
        self._probe = traced.shown.probe if traced.shown else None
        self._harm = self._probe.harm if self._probe else None
        self._arch, self._nearest = failing.verdict.ran_on["arch"], nearest
        is_hidden = self._kind == "primitive" and lets_tvm_choose(case)
        self._case = with_readable_names(failing.case) if is_hidden else case

    def __iter__(self) -> Iterator[Draft]:
        verdict = self._failing.verdict
        if self._kind == "primitive":
            yield from self._of_the_primitive()
        if self._kind == "pass":
            yield from self._of_the_pass()
        if verdict.stage == "schedule":
            yield self._of_the_case(lambda case: checks.is_well_formed("sch.mod"))
        elif verdict.stage in ("lower", "compile"):
            says = _ASSERTION if verdict.fault == "missing_thread_binding" else None
            yield self._of_the_case(
                lambda case: checks.compiles(case, self._arch, verdict.stage == "compile"), says
            )
        elif self._failing.kernel:
            yield from self._of_a_run()

    def _of_the_primitive(self) -> Iterator[Draft]:
        """Yield tests that end with the guilty step. Their control is the schedule up to that step."""
        assert self._cause is not None and self._cause.step is not None
        count, name = self._cause.step, self._cause.name
        if count > len(self._case.steps) or self._case.steps[count - 1].op != name:
            return
        after, before = (replace(self._case, steps=self._case.steps[:end]) for end in (count, count - 1))

        def draft(check: Code, says: str, edit: Callable[[Case], Case] = serial) -> Draft:
            control = f"without the last step, `{name}`", scheduled(edit(before)) + check
            guilty = edit(after)
            return Draft(scheduled(guilty, (name, len(guilty.steps))) + check, [control], says)

        if self._harm == "undefined-variable":
            yield draft(checks.is_well_formed("sch.mod"), _ILL_FORMED)
        if kernel := self._failing.kernel:
            for check in self._in_bounds("sch.mod", after, ""):
                yield draft(check, checks.OUT_OF_BOUNDS)
            if is_run_time(self._failing.verdict.symptom):
                yield draft(checks.computes_the_same(after, kernel, '"llvm"'), _MISMATCH)

    def _of_the_pass(self) -> Iterator[Draft]:
        """Yield tests that run the guilty pass alone, on its input as TVMScript."""
        assert self._cause is not None
        if self._shown is None or self._shown.before.count("@T.prim_func") != 1:
            return
        name, after, target = self._cause.name, self._shown.after, checks.target_of(self._case, self._arch)
        subject = functools.partial(given_to_pass, name=name, case=self._case)
        seen_there = self._probe is not None and self._probe.after == name
        gap = barriers.gap_between(after, self._probe.sites) if after and self._probe and seen_there else None
        scripts = list(spellings(self._shown.before, target))
        for at, script in enumerate(scripts):
            if script in scripts[:at]:
                continue
            unchanged = "with the pass left out", given_to_pass(script, None, self._case)
            sound = checks.is_well_formed("mod")
            if after is None:
                others = (
                    (words, subject(list(spellings(text, target))[at])) for words, text in self._inputs(name)
                )
                yield Draft(
                    subject(script) + sound, ((x, y + sound) for x, y in itertools.chain(others, [unchanged]))
                )
            elif seen_there and self._harm == "undefined-variable":
                yield Draft(subject(script) + sound, [(unchanged[0], unchanged[1] + sound)], _ILL_FORMED)
            elif gap and self._harm == "shared-race" and (mended := barriers.with_barrier(script, gap)):
                check = checks.has_a_barrier_between(*gap)
                control = "with the barrier written into its input", subject(mended) + check
                yield Draft(subject(script) + check, [control], _ASSERTION)
            elif seen_there:
                for check in self._in_bounds("mod", self._case, after):
                    yield Draft(
                        subject(script) + check, [(unchanged[0], unchanged[1] + check)], checks.OUT_OF_BOUNDS
                    )

    def _of_a_run(self) -> Iterator[Draft]:
        """Yield tests of the whole schedule for a fault at run time. Only the last needs a GPU."""
        if self._harm == "divergent-barrier":
            for node in ("IfThenElse", "For"):
                yield self._of_the_case(
                    functools.partial(checks.has_no_barrier_in, node, arch=self._arch), _ASSERTION
                )

        def in_bounds(case: Case) -> Code | None:
            return next(self._in_bounds("sch.mod", case, "thread_binding" * lets_tvm_choose(case)), None)

        def same_on(target: str, case: Case) -> Code | None:
            kernel = self._kernel_of(case)
            return kernel and checks.computes_the_same(case, kernel, target)

        if self._harm in ("read-outside", "write-outside") and self._kind in ("workload", "rule"):
            yield self._of_the_case(in_bounds, checks.OUT_OF_BOUNDS, serial)
        if self._kind in ("primitive", "pass"):
            yield self._of_the_case(functools.partial(same_on, '"llvm"'), _MISMATCH, serial)
        is_plain = self._case.target.arch == "native" and not self._case.target.attributes
        on_gpu = functools.partial(
            same_on, '"cuda"' if is_plain else checks.target_of(self._case, self._arch)
        )
        yield self._of_the_case(on_gpu, needs_gpu=True)

    def _of_the_case(
        self,
        check: Check,
        says: str | None = None,
        edit: Callable[[Case], Case] = lambda case: case,
        needs_gpu: bool = False,
    ) -> Draft:
        """Return the test of the whole schedule, after `edit`. Its controls are other cases."""
        refusable = None
        if self._cause and self._kind == "primitive" and self._cause.step:
            refusable = (
                self._cause.name,
                len(edit(replace(self._case, steps=self._case.steps[: self._cause.step])).steps),
            )
        own = check(self._case)
        assert own is not None
        others = ((words, case, check(case)) for words, case in self._controls())
        tests = ((words, scheduled(edit(case)) + code) for words, case, code in others if code)
        return Draft(scheduled(edit(self._case), refusable) + own, tests, says, needs_gpu)

    def _in_bounds(self, mod: str, case: Case, script: str) -> Iterator[Code]:
        """Yield the check of bounds, if the fault is an overrun. `script` shows what threads `mod` has."""
        if self._harm in ("read-outside", "write-outside") and (kernel := self._kernel_of(case)):
            yield checks.stays_in_bounds(mod, case, kernel, self._harm == "write-outside", script)

    def _kernel_of(self, case: Case) -> Kernel | None:
        """Return a kernel with the case's parameters."""
        if case.workload == self._case.workload:
            return self._failing.kernel
        return self._harness.check(case, cells=[FORK]).kernel

    @functools.cached_property
    def _neighbours(self) -> list[Control]:
        return list(controls.neighbours(self._harness, self._failing, self._nearest))

    def _controls(self) -> Iterator[Control]:
        yield from self._neighbours
        if self._cause and self._cause.step and self._failing.verdict.stage == "schedule":
            yield (
                f"without `{self._cause.name}`",
                replace(self._case, steps=self._case.steps[: self._cause.step - 1]),
            )
        yield from itertools.islice(
            controls.workarounds(self._harness, self._case, self._failing), _MOST_CONTROLS
        )

    def _inputs(self, name: str) -> Iterator[tuple[str, str]]:
        """Yield what the pass is given in the nearest passing case."""
        for words, case in self._neighbours:
            listed = self._harness.tvm.stages(case, self._arch)
            names = [stage.name for stage in listed.stages] if listed else []
            if listed and name in names:
                texts = [stage.text for stage in listed.stages[: names.index(name)] if stage.text]
                yield f"on the pass's input for the same schedule {words}", texts[-1]
