"""A case under reduction, and how to remove or replace its steps while keeping their handles valid."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from repro.compilers.tvm.lowering.rewiring import ATTACHING, fresh_name, rewired
from repro.model.case import Case
from repro.model.edit import Edit
from repro.model.kernel import Data
from repro.model.primitives import EXPANDED, PRIMITIVES, REST, UNUSED
from repro.model.step import Step
from repro.model.workloads import Tensor

SPLITTING = ("split", "loop_partition")
TILING = ("split", "fuse", "reorder", "bind", "add_unit_loop")


class Loop(Data, frozen=True):
    extent: int | None = None  # None where it is not a constant
    place: tuple[int, int] | None = None  # its index among the results of get_loops, and their number
    around: tuple[str, ...] = ()  # the loops that enclosed it when a stage was attached, innermost first


@dataclass(frozen=True)
class Candidate:
    case: Case
    # By handle. Only hints: a candidate carries those of the case that it was made from, or none.
    loops: Mapping[str, Loop] = field(default_factory=dict, compare=False)
    exact_splits: frozenset[str] = frozenset()  # by first result; repair keeps these dividing their loops
    types: tuple[Tensor | None, ...] = field(default=(), compare=False)  # of a graph's values, once repaired

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.case.steps

    def with_case(self, **changes: Any) -> "Candidate":
        return dataclasses.replace(self, case=replace(self.case, **changes))

    def loop(self, handle: str) -> Loop:
        return self.loops.get(handle, Loop())

    @cached_property
    def definitions(self) -> dict[str, Step]:
        return {handle: step for step in self.steps for handle in step.defines}

    def stage_of(self, handle: str) -> str:
        """Return the handle of the block in which a loop was first looked up. A block gives itself."""
        step = self.definitions[handle]
        if step.op in ("get_loops", *SPLITTING, "fuse", "merge", "add_unit_loop") and step.uses:
            return self.stage_of(step.uses[0])
        return handle

    def indices(self, *ops: str) -> list[int]:
        """Return the positions of the steps with one of these primitives; by default, all but look-ups."""
        return [i for i, step in enumerate(self.steps) if (step.op in ops if ops else not step.is_lookup)]


Edits = Iterator[Edit[Candidate]]


def identity(step: Step) -> tuple[str, ...]:
    """Return a key for a step that stays the same when other steps are removed."""
    return step.op, *(step.defines or step.uses)[:1], str(step.args.get("ann_key", ""))


def smaller(number: int, least: int = 1) -> list[int]:
    """Return numbers to try instead, smallest first: powers of two, the half, and one a little less."""
    near = number - 1 if number <= 8 else number * 3 // 4
    return sorted(n for n in {least, 1, 2, 4, number // 2, near} if least <= n < number)


def lets_tvm_choose(case: Case) -> bool:
    """Whether a step has dlight or MetaSchedule choose the schedule."""
    return any(step.op in EXPANDED for step in case.steps)


def edited(
    candidate: Candidate,
    replacements: Mapping[int, Step | None],
    heirs: Mapping[str, str] | None = None,
    outermost: bool = False,
) -> Candidate:
    """Replace or drop steps by index. `heirs` says which handle takes over from one that is gone.

    A step that loses a handle goes too, except one that attaches something to a loop: it moves to the next
    loop out or, with `outermost`, to the stage's first.
    """
    names: dict[str, str] = {}  # each handle that can be used, and what it is called now
    heirs = dict(heirs or {})
    taken = set(candidate.definitions)
    steps: list[Step] = []
    for index, original in enumerate(candidate.steps):
        step = replacements.get(index, original)
        if step is not None:
            known = names | _new_anchor(candidate, step, names, outermost, taken, steps)
            arguments = rewired(step.op, step.args, known)
            if arguments is not None and step.op == "fuse" and len(arguments["loops"]) == 1:
                names |= dict.fromkeys(step.defines, arguments["loops"][0])
            elif arguments is not None:
                steps.append(step if arguments == step.args else Step(step.op, arguments, step.out))
                names |= {handle: handle for handle in step.defines}
        for handle in original.defines:
            if handle not in names and heirs.get(handle) in names:
                names[handle] = names[heirs[handle]]
    return with_steps(candidate, steps)


def dropped(candidate: Candidate, indices: Iterable[int], outermost: bool = False) -> Candidate:
    """Drop these steps. Uses of a split or fused loop move to the likeliest of the loops before it."""
    gone = dict.fromkeys(indices)
    heirs: dict[str, str] = {}
    for index in gone:
        heirs |= next(iter(bypasses(candidate, candidate.steps[index])), {})
    return edited(candidate, gone, heirs, outermost)


def bypasses(candidate: Candidate, step: Step) -> list[dict[str, str]]:
    """Return the ways to redirect a step's results to its inputs, the least disruptive first."""

    def by_extent(handles: Sequence[str]) -> list[str]:
        return sorted(handles, key=lambda h: (candidate.loop(h).extent == 1, -handles.index(h)))

    if step.op in SPLITTING:
        return [{part: step.uses[0]} for part in by_extent(step.defines)]
    if step.op in ("fuse", "merge") and step.defines:
        return [{step.defines[0]: part} for part in by_extent(step.uses)]
    return []


def without_parts(candidate: Candidate, parts: Collection[str]) -> Candidate:
    """Remove these results from their splits, and drop any split that has one result left."""
    replacements: dict[int, Step | None] = {}
    heirs: dict[str, str] = {}
    for index in candidate.indices("split"):
        step = candidate.steps[index]
        if len(step.out) != len(step.args["factors"]) or REST in step.out:
            continue
        kept = [(n, f) for n, f in zip(step.out, step.args["factors"], strict=True) if n not in parts]
        if len(kept) <= 1:
            replacements[index] = None
            heirs[kept[0][0] if kept else step.out[0]] = step.uses[0]
        elif len(kept) < len(step.out):
            factors = [factor for _, factor in kept]
            factors = factors if None in factors else [None, *factors[1:]]
            replacements[index] = Step("split", step.args | {"factors": factors}, tuple(n for n, _ in kept))
    return edited(candidate, replacements, heirs)


def unbound(candidate: Candidate, binds: Sequence[int]) -> Candidate:
    """Drop these bindings, and the parts of splits that were made for them."""
    return without_parts(dropped(candidate, binds), {candidate.steps[index].uses[0] for index in binds})


def with_steps(candidate: Candidate, steps: Sequence[Step]) -> Candidate:
    return candidate.with_case(steps=_without_unused_lookups(steps))


def _new_anchor(
    candidate: Candidate,
    step: Step,
    names: Mapping[str, str],
    outermost: bool,
    taken: set[str],
    steps: list[Step],
) -> dict[str, str]:
    """Find a loop for `step` to attach to in place of a lost one, appending any look-up to `steps`."""
    lost = step.args[ATTACHING[step.op]] if step.op in ATTACHING else None
    if lost is None or (lost in names and not (outermost and step.op != "annotate")):
        return {}
    around = () if outermost else candidate.loop(lost).around
    if enclosing := next((names[handle] for handle in around if handle in names), None):
        return {lost: enclosing}
    stage = candidate.stage_of(lost)
    if stage not in names:
        return {}
    first = fresh_name("outer", taken)
    steps.append(Step("get_loops", {"block": names[stage]}, (first, REST)))
    return {lost: first}


def _without_unused_lookups(steps: Sequence[Step]) -> tuple[Step, ...]:
    used: set[str] = set()
    kept: list[Step] = []
    for position, step in enumerate(reversed(steps)):
        # A last look-up with no outputs is there because it fails.
        if step.is_lookup and used.isdisjoint(step.defines) and (position or step.out):
            continue
        if step.is_lookup and step.out and PRIMITIVES[step.op].returns != "block":
            out = _loosened([name if name in used or name == REST else UNUSED for name in step.out])
            step = step if out == step.out else Step(step.op, step.args, out)
        used.update(step.uses)
        kept.append(step)
    return tuple(reversed(kept))


def _loosened(out: list[str]) -> tuple[str, ...]:
    """Replace the longest run of unused results with `*_`, so that their number may change."""
    runs = [(0, 0)]
    for position, name in enumerate(out):
        if name in (UNUSED, REST):
            start = runs.pop()[0] if runs[-1][1] == position else position
            runs.append((start, position + 1))
    start, end = max(runs, key=lambda run: (REST in out[run[0] : run[1]], run[1] - run[0]))
    return (*out[:start], REST, *out[end:])
