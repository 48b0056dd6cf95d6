"""The candidate workarounds for a failing function, in waves from the smallest change to the largest."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from repro.compilers.tvm.compiler import Tvm
from repro.compilers.tvm.edits.candidate import TILING, Candidate, dropped, lets_tvm_choose
from repro.compilers.tvm.messages.lowering import Complete, Style
from repro.model.case import Case, Rewritten
from repro.model.cause import NEGATIVE_BASE
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.model.step import Step, transformations
from repro.model.workloads import SavedFunction, TVMScript

Kind = Literal["rewrite", "hint", "step", "rule", "plain", "unfused"]
KEEPING_THE_SCHEDULE = ("rewrite", "hint", "step")
_SPECIAL_RULES = ("Matmul", "GEMV", "Reduction", "Transpose", "RMSNorm")
_MANY_OUTPUTS = 4096  # about a warp for each multiprocessor of a large GPU
_MOST_STEPS_TO_DROP = 12
_MOST_LOST = 1 / 3  # of a schedule's steps; one that loses more is seldom worth keeping


@dataclass(frozen=True)
class Rewrite:
    """A function in `rewrites/`. It is tried early if the fault or its cause contains one of its `leads`."""

    name: str
    kind: Kind
    sentence: str
    leads: tuple[str, ...]


_UNIT_REDUCTIONS = Rewrite(
    "inline_unit_reductions",
    "rewrite",
    "its reduction over one term is written as an elementwise step",
    ("reverse_compute_inline", "GEMV"),
)
_GUARDED_LOADS = Rewrite("guard_loads", "rewrite", "it reads zero outside its buffers", ("read-outside",))
# The two above are applied before the schedule, and all that follow after it.
_REPAIRS = (
    Rewrite("guard_blocks", "rewrite", "each block is guarded by its bounds", ("illegal_address",)),
    Rewrite("multiply_out_powers", "rewrite", "its whole powers are written as products", (NEGATIVE_BASE,)),
    Rewrite("compute_in_float32", "rewrite", "it computes narrow floats in float32", ("half", "float8")),
    Rewrite(
        "wrap_narrow_integers", "rewrite", "its 8 and 16-bit arithmetic is cut to width", ("narrow-integers",)
    ),
    Rewrite(
        "separate_shared_updates", "rewrite", "a barrier separates each shared read from its write", ("race",)
    ),
    Rewrite("allocate_inside_kernels", "rewrite", "each thread has its own local buffers", ("local buffer",)),
    Rewrite("swap_x_and_y", "rewrite", "its grid's axes x and y are exchanged", ("resource_limit",)),
    Rewrite("swap_x_and_z", "rewrite", "its grid's axes x and z are exchanged", ("resource_limit",)),
)
_HINTS = (
    Rewrite("without_async_copies", "hint", "its copies are not asynchronous", ("Async", "copy-in-flight")),
    Rewrite("without_pipelining", "hint", "it is not software-pipelined", ("Pipeline", "DoubleBuffer")),
    Rewrite("without_row_padding", "hint", "`storage_align` is undone", ("stray-annotation",)),
    Rewrite("without_partitioning", "hint", "its loops are not partitioned", ("LoopPartition",)),
    Rewrite("without_auto_copies", "hint", "its `auto_copy` hint is dropped", ("AutoCopy",)),
    Rewrite("without_unrolling", "hint", "TVM does not unroll it", ("Unroll",)),
    Rewrite("without_vectors", "hint", "it is not vectorised", ("Vectorize", "misaligned")),
    Rewrite("without_virtual_threads", "hint", "its virtual threads are loops", ("VirtualThread",)),
)
_NO_HINTS = Rewrite("without_hints", "hint", "it has no hints for later passes", ())
_LAUNCHES = (
    Rewrite("launch_host_loops", "unfused", "each loop that was left on the host is a kernel", ()),
    Rewrite("run_in_one_thread", "unfused", "it runs in one thread of the GPU, which is slow", ()),
)


@dataclass(frozen=True)
class Workaround:
    """A candidate: a change to a failing function that has not been checked yet."""

    kind: Kind
    sentence: str  # what is different about the function, with no capital or full stop
    make: Callable[[], Rewritten]  # raises InputError if it does not apply, and may raise what a worker does
    rewrites: tuple[Rewrite, ...] = ()  # those that are applied after its schedule

    def then(self, *rewrites: Rewrite) -> "Workaround":
        """Return this workaround with further rewrites after its schedule."""

        def make() -> Rewritten:
            case = self.make()
            return replace(case, after=(*case.after, *(each.name for each in rewrites)))

        sentence = ", and ".join(filter(None, [self.sentence, *(each.sentence for each in rewrites)]))
        kind = max(self.kind, *(each.kind for each in rewrites), key=get_args(Kind).index)
        return Workaround(kind, sentence, make, (*self.rewrites, *rewrites))


class Workarounds:
    """Proposes workarounds for one function. `given` is the user's case, and `failing` is its run.

    With `steps_only` it proposes no rewrites, since a tuning record can hold only a trace.
    """

    def __init__(self, tvm: Tvm, given: Case, failing: Checked, steps_only: bool = False) -> None:
        self._tvm, self._steps_only, self._verdict = tvm, steps_only, failing.verdict
        workload = given.workload
        if isinstance(workload, SavedFunction):  # a workaround is for TVM's own pipeline
            workload = replace(workload, built=None)
        self._given = Rewritten(**msgspec.structs.asdict(replace(given, workload=workload)))
        self._case = replace(
            self._given, steps=failing.case.steps, scheduled_by_tvm=failing.case.scheduled_by_tvm
        )
        if isinstance(workload, TVMScript) and workload.unscheduled:
            workload = replace(workload, source=workload.unscheduled, unscheduled=None)
        self._bare = replace(self._given, workload=workload, steps=(), scheduled_by_tvm=True)
        outputs = [it for it in (failing.kernel.buffers if failing.kernel else ()) if it.role == "output"]
        self._has_many_outputs = sum(math.prod(each.shape) for each in outputs) >= _MANY_OUTPUTS
        self._has_schedule = not lets_tvm_choose(self._case)

    def waves(self, helpful: Sequence[Workaround]) -> Iterator[list[Workaround]]:
        """Yield lists of candidates, each starting with those that the cause points to.

        Between waves, the caller adds to `helpful` each candidate that removed the fault but met another.
        """
        cause = self._verdict.cause
        culprit = [cause.step - 1] if cause and cause.step and self._has_schedule else []
        yield [*self._rewrites(), *self._without_steps(culprit), *self._with_missing_bindings()]
        others = self._without_steps([at for at in self._suspects() if at not in culprit])
        yield [*self._on_its_schedule([_NO_HINTS]), *others]
        # A fault of the code generator may have hidden one of the schedule.
        repairs = next((each.rewrites for each in helpful if each.kind == "rewrite" and each.rewrites), None)
        yield [*self._schedules(), *(each.then(*repairs) for each in self._schedules() if repairs)]
        if self._verdict.fault == "missing_thread_binding" and not self._steps_only:
            yield [Workaround("unfused", "", lambda: self._bare).then(each) for each in _LAUNCHES]

    def extended(self, helpful: Workaround) -> list[Workaround]:
        """Return the candidate with each further rewrite, for a function that meets several defects."""
        rewrites = () if self._steps_only else (*_REPAIRS, *_HINTS)
        return [helpful.then(each) for each in rewrites if each not in helpful.rewrites]

    def _rewrites(self) -> list[Workaround]:
        if self._steps_only:
            return []
        cause = self._verdict.cause
        clues = f"{self._verdict.fault} {cause.name} {cause.damage}" if cause else str(self._verdict.fault)
        after = (*_REPAIRS, *_HINTS)
        found = dict(zip(after, self._on_its_schedule(after), strict=False))
        # Where TVM chose the steps, it chooses again for the simpler function.
        found[_UNIT_REDUCTIONS] = _before(
            self._given, _UNIT_REDUCTIONS, keeps_steps=self._given == self._case and self._has_schedule
        )
        if _GUARDED_LOADS.leads[0] in clues:  # anywhere else it would only hide a wrong address
            found[_GUARDED_LOADS] = _before(self._case, _GUARDED_LOADS, keeps_steps=True)
        likeliest_first = sorted(found, key=lambda each: not any(lead in clues for lead in each.leads))
        return [found[each] for each in likeliest_first]

    def _on_its_schedule(self, rewrites: Sequence[Rewrite]) -> list[Workaround]:
        unchanged = Workaround("rewrite", "", lambda: self._case)
        return [unchanged.then(each) for each in rewrites if self._has_schedule and not self._steps_only]

    def _suspects(self) -> list[int]:
        """Return the positions of the steps to try dropping: tiling steps last, and later steps first."""
        found = Candidate(self._case).indices() if self._has_schedule else []
        return sorted(found, key=lambda at: (self._case.steps[at].op in TILING, -at))[:_MOST_STEPS_TO_DROP]

    def _without_steps(self, positions: Sequence[int]) -> Iterator[Workaround]:
        for at in positions:
            step = self._case.steps[at]
            named = " ".join(filter(None, (step.op, step.args.get("ann_key"))))
            sentence = f"step {at + 1} of its schedule, {named}, is left out with any that need it"
            yield Workaround("step", sentence, functools.partial(self._without_step, at))

    def _without_step(self, at: int) -> Rewritten:
        case = self._completed(self._case, dropped(Candidate(self._case), [at]).steps, "unfused")
        before, after = (
            Counter(step.op for step in transformations(each.steps)) for each in (self._case, case)
        )
        if (before - after).total() > max(1, before.total() * _MOST_LOST):
            raise InputError("too little is left of the schedule")
        return case

    def _with_missing_bindings(self) -> Iterator[Workaround]:
        if self._verdict.fault == "missing_thread_binding" and self._has_schedule:
            make = functools.partial(self._completed, self._case, self._case.steps, "fused")
            kind: Kind = "step" if self._case.steps else "plain"
            yield Workaround(kind, "each stage that had no threads is given some", make)

    def _schedules(self) -> list[Workaround]:
        """Return new schedules for the unscheduled function, the likeliest to be fast first.

        Fallback may use a single block. GeneralReduction takes one for each output, too many for most layers.
        """

        def by_rule(rule: str) -> Workaround:
            make = functools.partial(replace, self._bare, steps=(Step("apply_dlight", {"rule": rule}),))
            return Workaround("rule", f"dlight's rule {rule} schedules it", make)

        def plainly(kind: Kind, style: Style, sentence: str) -> Workaround:
            return Workaround(kind, sentence, functools.partial(self._completed, self._bare, (), style))

        plain = plainly("plain", "fused", "it has a plain schedule, with a thread for each element")
        reducing, unfused = by_rule("GeneralReduction"), "each of its operators has a kernel of its own"
        return [
            *map(by_rule, _SPECIAL_RULES),
            *([plain, reducing] if self._has_many_outputs else [reducing, plain]),
            by_rule("Fallback"),
            plainly("unfused", "unfused", unfused),
            plainly("unfused", "unsplit", f"{unfused}, with no loop split"),
        ]

    def _completed(self, case: Rewritten, steps: Sequence[Step], style: Style) -> Rewritten:
        """Return the case with these steps, and with threads for each stage that they leave unbound."""
        assert case.workload is not None
        request = Complete(case.workload.plain(), msgspec.to_builtins(steps), style)
        fitted = self._tvm.workers().ask(request, self._tvm.settings.timeout)
        return replace(case, steps=msgspec.convert(fitted, tuple[Step, ...]))


def _before(case: Rewritten, rewrite: Rewrite, keeps_steps: bool) -> Workaround:
    return Workaround(
        "rewrite" if keeps_steps else "rule", rewrite.sentence, lambda: replace(case, before=(rewrite.name,))
    )
