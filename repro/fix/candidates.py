"""What may cure a failing function, in waves from the gentlest change to the bluntest."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.case import Case, Rewritten
from repro.model.checked import Checked
from repro.model.messages.lowering import Complete
from repro.model.primitives import EXPANDED
from repro.model.step import Step
from repro.model.workloads import SavedFunction, TVMScript
from repro.shrink.editing import dropped
from repro.shrink.sketch import Sketch

Kind = Literal["rewrite", "hint", "step", "rule", "plain", "unfused"]
KEEPING_THE_SCHEDULE = ("rewrite", "hint", "step")
_RULES = ("Matmul", "GEMV", "Reduction", "GeneralReduction", "Transpose", "RMSNorm", "Fallback")
_TILING = ("split", "fuse", "reorder", "bind", "add_unit_loop")
_MOST_STEPS_TO_DROP = 12


@dataclass(frozen=True)
class Rewrite:
    """A function of `repro.lower.rewrites`. It goes first for a Cause that holds one of its `leads`."""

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
# These go after the schedule.
_MENDS = (
    Rewrite("compute_in_float32", "rewrite", "it computes narrow floats in float32", ("half", "float8")),
    Rewrite(
        "wrap_narrow_integers", "rewrite", "its 8 and 16-bit arithmetic is cut to width", ("narrow-integers",)
    ),
    Rewrite(
        "separate_shared_updates", "rewrite", "a barrier parts each shared read from its write", ("race",)
    ),
)
_GUARDS = Rewrite("guard_blocks", "rewrite", "each block is guarded by its bounds", ("illegal_address",))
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


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    sentence: str  # what is different about the function, with no capital or full stop
    make: Callable[[], Rewritten]  # it may ask a worker, and raise as that does


class Candidates:
    """For one failing function. `given` is its case as the user has it, and `failing` its check.

    With `steps_only` there are no rewrites, as for a tuning record, which holds nothing but a trace.
    """

    def __init__(self, harness: Harness, given: Case, failing: Checked, steps_only: bool = False) -> None:
        self._harness, self._steps_only, self._verdict = harness, steps_only, failing.verdict
        workload = given.workload
        if isinstance(workload, SavedFunction):  # the cure is for TVM's own pipeline
            workload = replace(workload, built=None)
        self._given = Rewritten(**msgspec.structs.asdict(replace(given, workload=workload)))
        self._case = replace(
            self._given, steps=failing.case.steps, scheduled_by_tvm=failing.case.scheduled_by_tvm
        )
        if isinstance(workload, TVMScript) and workload.unscheduled:
            workload = replace(workload, source=workload.unscheduled, unscheduled=None)
        self._bare = replace(self._given, workload=workload, steps=(), scheduled_by_tvm=True)
        self._has_schedule = not any(step.op in EXPANDED for step in self._case.steps)

    def waves(self) -> Iterator[list[Candidate]]:
        """Within a wave, what the Cause points to comes first."""
        cause = self._verdict.cause
        guilty = [cause.step - 1] if cause and cause.step and self._has_schedule else []
        yield [*self._rewrites(), *self._without_steps(guilty), *self._bound_to_the_end()]
        yield [
            *self._combined_rewrites(),
            *self._without_steps([at for at in self._suspects() if at not in guilty]),
        ]
        yield list(self._schedules())
        if not self._steps_only:
            yield [_after(each, [rewrite]) for rewrite in _MENDS for each in self._schedules()]
            yield [_after(each, [_GUARDS, *_HINTS]) for each in self._schedules()]

    def _rewrites(self) -> Iterator[Candidate]:
        if self._steps_only:
            return
        cause = self._verdict.cause
        signs = f"{self._verdict.fault} {cause.name} {cause.damage}" if cause else str(self._verdict.fault)
        rewrites = [_UNIT_REDUCTIONS, *([_GUARDS, *_MENDS, *_HINTS] if self._has_schedule else [])]
        for each in sorted(rewrites, key=lambda each: not any(lead in signs for lead in each.leads)):
            if each is _UNIT_REDUCTIONS:
                # Where TVM chose the steps, it chooses again for the simpler function.
                kind: Kind = "rewrite" if self._given == self._case else "rule"
                yield Candidate(
                    kind, each.sentence, lambda: replace(self._given, before=(_UNIT_REDUCTIONS.name,))
                )
            else:
                yield Candidate(
                    each.kind, each.sentence, functools.partial(replace, self._case, after=(each.name,))
                )

    def _combined_rewrites(self) -> Iterator[Candidate]:
        """For a function that meets two defects."""
        if self._has_schedule and not self._steps_only:
            for first in (*_MENDS, _GUARDS):
                case = functools.partial(replace, self._case, after=(first.name,))
                yield _after(Candidate("hint", first.sentence, case), _HINTS)
            no_hints = functools.partial(replace, self._case, after=tuple(each.name for each in _HINTS))
            yield Candidate("hint", "it has no hints for later passes", no_hints)

    def _suspects(self) -> list[int]:
        """The steps that may be left out: first those that do more than tile, and of those the last."""
        found = Sketch(self._case).indices() if self._has_schedule else []
        return sorted(found, key=lambda at: (self._case.steps[at].op in _TILING, -at))[:_MOST_STEPS_TO_DROP]

    def _without_steps(self, positions: Sequence[int]) -> Iterator[Candidate]:
        for at in positions:
            steps = dropped(Sketch(self._case), [at]).steps
            sentence = f"step {at + 1} of its schedule, {self._case.steps[at].op}, is left out"
            yield Candidate(
                "step", sentence, functools.partial(self._completed, self._case, steps, fuses=False)
            )

    def _bound_to_the_end(self) -> Iterator[Candidate]:
        if self._verdict.fault == "missing_thread_binding" and self._has_schedule:
            make = functools.partial(self._completed, self._case, self._case.steps, fuses=True)
            yield Candidate(
                "step" if self._case.steps else "plain", "each stage that had no threads is given some", make
            )

    def _schedules(self) -> Iterator[Candidate]:
        """Schedules of the bare function. Fallback can be far slower than a plain one, so it follows that."""
        rules = [
            Candidate(
                "rule",
                f"dlight's rule {rule} schedules it",
                functools.partial(replace, self._bare, steps=(Step("apply_dlight", {"rule": rule}),)),
            )
            for rule in _RULES
        ]
        plain, unfused = (
            functools.partial(self._completed, self._bare, (), fuses) for fuses in (True, False)
        )
        yield from rules[:-1]
        yield Candidate("plain", "it has a plain schedule, with a thread for each element", plain)
        yield rules[-1]
        yield Candidate("unfused", "each of its operators has a kernel of its own", unfused)

    def _completed(self, case: Rewritten, steps: Sequence[Step], fuses: bool) -> Rewritten:
        assert case.workload is not None
        request = Complete(case.workload.plain(), msgspec.to_builtins(steps), fuses)
        fitted = self._harness.workers.lowering.ask(request, self._harness.settings.timeout)
        return replace(case, steps=msgspec.convert(fitted, tuple[Step, ...]))


def _after(candidate: Candidate, rewrites: Sequence[Rewrite]) -> Candidate:
    """The candidate with further rewrites after its schedule."""

    def make() -> Rewritten:
        case = candidate.make()
        return replace(case, after=(*case.after, *(each.name for each in rewrites)))

    more = rewrites[0].sentence if len(rewrites) == 1 else "it has no hints for later passes"
    return Candidate(candidate.kind, f"{candidate.sentence}, and {more}", make)
