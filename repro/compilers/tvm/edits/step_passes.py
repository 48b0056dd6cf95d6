"""Passes that take steps away, from the boldest to the most careful."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from repro.compilers.tvm.edits.candidate import Candidate, identity
from repro.compilers.tvm.edits.dropping import SPLITTING, bypasses, dropped, edited, unbound, without_parts
from repro.model.edit import Edit
from repro.model.features import feature
from repro.model.step import Step

Edits = Iterator[Edit[Candidate]]

_NEW_STAGE = (
    *("cache_read", "cache_write", "reindex_cache_read", "reindex_cache_write"),
    *("cache_inplace", "cache_index", "reindex", "read_at", "write_at"),
)
_TILING = ("split", "fuse", "reorder", "bind", "add_unit_loop")


def drop_stages(candidate: Candidate) -> Edits:
    """A cache stage, and with it all that was done to it."""
    statements = max(map(len, map(_pipeline_entries, candidate.steps)), default=0)
    for index in reversed(candidate.indices(*_NEW_STAGE)):
        key = identity(candidate.steps[index])
        yield Edit(key, partial(dropped, candidate, [index]))
        for position in range(statements):
            yield Edit((key, position), partial(_without_statement, candidate, index, position))


def drop_tilings(candidate: Candidate) -> Edits:
    """All the tiling and binding of a stage. Repair then binds one loop, if the stage has no other."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index in candidate.indices(*_TILING):
        groups[candidate.stage_of(candidate.steps[index].uses[0])].append(index)
    for stage, indices in sorted(groups.items(), key=lambda group: -len(group[1])):
        for outermost in (True, False):
            yield Edit(("tiling", stage, outermost), partial(dropped, candidate, indices, outermost))


def drop_axes(candidate: Candidate) -> Edits:
    """All bindings to one axis, since a cooperative fetch is unsound without the threads around it."""
    axes: dict[str, list[int]] = defaultdict(list)
    for index in candidate.indices("bind"):
        axes[candidate.steps[index].args["thread_axis"]].append(index)
    threads = [index for axis, indices in axes.items() if axis.startswith("thread") for index in indices]
    for axis, indices in ({"threads": threads} | axes).items():
        if indices:
            yield Edit(("axis", axis), partial(unbound, candidate, indices))


def drop_unit_loops(candidate: Candidate) -> Edits:
    """Loops of one iteration, which a shrinking workload leaves by the dozen."""
    units = {handle for handle, loop in candidate.loops.items() if loop.extent == 1}
    parts = {part for index in candidate.indices("split") for part in candidate.steps[index].defines} & units
    used = {handle for step in candidate.steps if step.op not in ("reorder", "fuse") for handle in step.uses}
    for key, chosen in (("unit parts", parts), ("idle unit parts", parts - used)):
        if chosen:
            yield Edit(key, partial(without_parts, candidate, chosen))
    idle = [i for i in candidate.indices("fuse") if len(set(candidate.steps[i].uses) - units) <= 1]
    if idle:
        yield Edit("unit fusions", partial(dropped, candidate, idle))


def drop_each(candidate: Candidate) -> Edits:
    """One step, last first, so that what depends on a step has had its turn."""
    for index in reversed(candidate.indices()):
        yield Edit(identity(candidate.steps[index]), partial(dropped, candidate, [index]))


def bypass_each(candidate: Candidate) -> Edits:
    """A split or a fusion, with its uses handed to each of the loops that `drop_each` did not try."""
    used = {handle for step in candidate.steps if step.op != "reorder" for handle in step.uses}
    for index in reversed(candidate.indices(*SPLITTING, "fuse", "merge")):
        step = candidate.steps[index]
        choices = [heirs for heirs in bypasses(candidate, step)[1:] if not used.isdisjoint(heirs)]
        if step.op in SPLITTING:
            choices.append(dict.fromkeys(step.defines, step.uses[0]))
        for heirs in choices:
            yield Edit((*identity(step), *heirs.items()), partial(edited, candidate, {index: None}, heirs))


def drop_parts(candidate: Candidate) -> Edits:
    """One result of a split, or one loop at either end of a fusion or a reordering."""
    for index in reversed(candidate.indices("split", "fuse", "reorder")):
        step = candidate.steps[index]
        if step.op == "split" and len(step.defines) > 2:
            for part in step.defines:
                yield Edit(("part", part), partial(without_parts, candidate, {part}))
        elif len(step.uses) > 2:
            (name,) = step.args.keys() & {"loops", "ordered_loops"}
            for end in (step.uses[0], step.uses[-1]):
                shorter = Step(step.op, step.args | {name: [h for h in step.uses if h != end]}, step.out)
                yield Edit((step.op, "end", end), partial(edited, candidate, {index: shorter}))


def drop_pairs(candidate: Candidate) -> Edits:
    """Two neighbours that only work together, such as a fusion and the split that undoes it."""
    for pair in reversed(list(pairwise(candidate.indices()))):
        first, second = (candidate.steps[index] for index in pair)
        if not {*first.defines, *first.uses}.isdisjoint(second.uses):
            yield Edit((identity(first), identity(second)), partial(dropped, candidate, pair))


def _without_statement(candidate: Candidate, index: int, position: int) -> Candidate:
    """A pipeline lists a stage and a rank for each statement of its loop, and one of these goes."""
    replacements: dict[int, Step | None] = {index: None}
    for at, step in enumerate(candidate.steps):
        if position < len(entries := _pipeline_entries(step)):
            rest = entries[:position] + entries[position + 1 :]
            if step.args["ann_key"] == "software_pipeline_order":
                rest = [sorted(rest).index(rank) for rank in rest]
            replacements[at] = Step(step.op, step.args | {"ann_val": rest})
    return edited(candidate, replacements)


def _pipeline_entries(step: Step) -> list[int]:
    entries = step.args.get("ann_val") if feature(step) == "software_pipeline" else None
    return entries if isinstance(entries, list) and all(type(entry) is int for entry in entries) else []
