"""Passes that shrink the schedule: they drop features, drop steps, or simplify the steps' arguments."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

from msgspec.structs import asdict, replace

from repro.compilers.tvm.edits.candidate import (
    SPLITTING,
    TILING,
    Candidate,
    Edits,
    bypasses,
    dropped,
    edited,
    identity,
    smaller,
    unbound,
    without_parts,
)
from repro.model.case import Target
from repro.model.edit import Edit
from repro.model.features import SCAFFOLDING, feature
from repro.model.primitives import PRIMITIVES, REQUIRED
from repro.model.step import Step

_PLACING = ("set_scope", "compute_at", "reverse_compute_at", "compute_inline")
_PLAINER = {
    "reindex_cache_read": "cache_read",
    "reindex_cache_write": "cache_write",
    "cache_inplace": "cache_read",
}
_NEW_STAGE = (
    *("cache_read", "cache_write", "reindex_cache_read", "reindex_cache_write"),
    *("cache_inplace", "cache_index", "reindex", "read_at", "write_at"),
)
_PLAINER_NAMES = {
    "shared.dyn": "shared",
    "threadIdx.x": "blockIdx.x",
    "vthread": "vthread.x",
    **{f"{axis}.{letter}": f"{axis}.x" for axis in ("blockIdx", "threadIdx", "vthread") for letter in "yz"},
}
_AMOUNTS = ("factor", "offset", "ann_val")  # the other integers are indices, which have no simpler value


def drop_features(candidate: Candidate) -> Edits:
    """Drop all steps of one feature. This runs early, since the features that remain are the signature."""
    names = dict.fromkeys(feature(candidate.steps[index]) for index in reversed(candidate.indices()))
    for name in names:
        if name not in SCAFFOLDING:
            yield from (Edit((name, way), make) for way, make in enumerate(_ways_without(candidate, name)))


def _ways_without(candidate: Candidate, name: str) -> Iterator[Callable[[], Candidate]]:
    """Yield edits that drop a feature's steps, or replace them with plain ones that later steps can use."""
    steps = {index: step for index, step in enumerate(candidate.steps) if feature(step) == name}
    plainer = {index: _as_scaffolding(step) for index, step in steps.items()}
    if name != "shared.dyn":
        yield partial(dropped, candidate, steps)
    if name == "vthread":
        yield partial(unbound, candidate, list(steps))
    elif any(plainer.values()):
        yield partial(edited, candidate, plainer)
    elif any(PRIMITIVES[step.op].returns == "block" for step in steps.values()):
        yield partial(_merged_back, candidate, steps)


def _merged_back(candidate: Candidate, steps: dict[int, Step]) -> Candidate:
    """Drop steps that cut out a block, as rfactor does, and apply its steps to the original block."""
    heirs = {handle: candidate.stage_of(step.uses[0]) for step in steps.values() for handle in step.defines}
    placing = [index for index in candidate.indices(*_PLACING) if candidate.steps[index].uses[0] in heirs]
    return edited(candidate, dict.fromkeys([*steps, *placing]), heirs)


def _as_scaffolding(step: Step) -> Step | None:
    arguments = {name: value for name, value in step.args.items() if name != "index_map"}
    if feature(step) == "shared.dyn":
        return Step(step.op, arguments | {"storage_scope": "shared"}, step.out)
    if step.op == "reindex":
        role, index = arguments.pop("buffer")
        return Step(
            f"cache_{role}", arguments | {f"{role}_buffer_index": index, "storage_scope": "global"}, step.out
        )
    return Step(_PLAINER[step.op], arguments, step.defines[:1]) if step.op in _PLAINER else None


def drop_stages(candidate: Candidate) -> Edits:
    """Drop a cache stage with all the steps on it."""
    statements = max(map(len, map(_pipeline_entries, candidate.steps)), default=0)
    for index in reversed(candidate.indices(*_NEW_STAGE)):
        key = identity(candidate.steps[index])
        yield Edit(key, partial(dropped, candidate, [index]))
        for position in range(statements):
            yield Edit((key, position), partial(_without_statement, candidate, index, position))


def drop_tilings(candidate: Candidate) -> Edits:
    """Drop all tiling and binding of one stage. Repair then binds a loop if the stage needs one."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index in candidate.indices(*TILING):
        groups[candidate.stage_of(candidate.steps[index].uses[0])].append(index)
    for stage, indices in sorted(groups.items(), key=lambda group: -len(group[1])):
        for outermost in (True, False):
            yield Edit(("tiling", stage, outermost), partial(dropped, candidate, indices, outermost))


def drop_axes(candidate: Candidate) -> Edits:
    """Drop all bindings to one axis together, since a cooperative fetch needs the threads around it."""
    axes: dict[str, list[int]] = defaultdict(list)
    for index in candidate.indices("bind"):
        axes[candidate.steps[index].args["thread_axis"]].append(index)
    threads = [index for axis, indices in axes.items() if axis.startswith("thread") for index in indices]
    for axis, indices in ({"threads": threads} | axes).items():
        if indices:
            yield Edit(("axis", axis), partial(unbound, candidate, indices))


def drop_unit_loops(candidate: Candidate) -> Edits:
    """Drop loops of one iteration, of which a shrunk workload leaves many."""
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
    """Drop one step, the last first, so that the steps which depend on it are tried before it."""
    for index in reversed(candidate.indices()):
        yield Edit(identity(candidate.steps[index]), partial(dropped, candidate, [index]))


def bypass_each(candidate: Candidate) -> Edits:
    """Drop a split or a fusion, redirecting its uses in each way that `drop_each` did not try."""
    used = {handle for step in candidate.steps if step.op != "reorder" for handle in step.uses}
    for index in reversed(candidate.indices(*SPLITTING, "fuse", "merge")):
        step = candidate.steps[index]
        choices = [heirs for heirs in bypasses(candidate, step)[1:] if not used.isdisjoint(heirs)]
        if step.op in SPLITTING:
            choices.append(dict.fromkeys(step.defines, step.uses[0]))
        for heirs in choices:
            yield Edit((*identity(step), *heirs.items()), partial(edited, candidate, {index: None}, heirs))


def drop_parts(candidate: Candidate) -> Edits:
    """Drop one result of a split, or one loop at either end of a fusion or a reordering."""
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
    """Drop two adjacent steps that only work together, such as a fusion and the split that undoes it."""
    for pair in reversed(list(pairwise(candidate.indices()))):
        first, second = (candidate.steps[index] for index in pair)
        if not {*first.defines, *first.uses}.isdisjoint(second.uses):
            yield Edit((identity(first), identity(second)), partial(dropped, candidate, pair))


def _without_statement(candidate: Candidate, index: int, position: int) -> Candidate:
    """Drop step `index`, and the entry at `position` from each software pipeline's annotations."""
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


def simplify_factors(candidate: Candidate) -> Edits:
    for index in reversed(candidate.indices(*SPLITTING)):
        step = candidate.steps[index]
        factors = step.args["factors"]
        for position, factor in enumerate(factors):
            for value in smaller(factor or 0):
                fewer = [*factors[:position], value, *factors[position + 1 :]]
                if None not in fewer and step.op == "split":
                    fewer[-1 if position == 0 else 0] = None
                make = partial(_with_factors, candidate, index, fewer)
                yield Edit((*identity(step), position, value), make)


def simplify_arguments(candidate: Candidate) -> Edits:
    for index in reversed(candidate.indices()):
        step = candidate.steps[index]
        for name, value in _simpler_arguments(step):
            simpler = Step(step.op, step.args | {name: value}, step.out)
            yield Edit((*identity(step), name, str(value)), partial(edited, candidate, {index: simpler}))


def simplify_target(candidate: Candidate) -> Edits:
    target = candidate.case.target
    simpler = [replace(target, **{name: plain}) for name, plain in asdict(Target(kind=target.kind)).items()]
    for option in target.pass_options:
        simpler.append(replace(target, pass_options=tuple(o for o in target.pass_options if o != option)))
    for each in dict.fromkeys([*simpler, Target(kind=target.kind)]):
        if each != target:
            yield Edit(each, partial(candidate.with_case, target=each))


def _with_factors(candidate: Candidate, index: int, factors: list[int | None]) -> Candidate:
    step = candidate.steps[index]
    result = edited(candidate, {index: Step(step.op, step.args | {"factors": factors}, step.out)})
    return dataclasses.replace(result, exact_splits=candidate.exact_splits.difference(step.defines))


def _simpler_arguments(step: Step) -> Iterator[tuple[str, Any]]:
    for name, kind, default in PRIMITIVES[step.op].parameters:
        if name not in step.args:
            continue
        value = step.args[name]
        if default is not REQUIRED:
            yield name, default
        elif kind == "name" and value in _PLAINER_NAMES:
            yield name, _PLAINER_NAMES[value]
        elif name in _AMOUNTS and type(value) is int:
            yield from ((name, number) for number in smaller(value))
        elif name == "padding":
            yield from ((name, [*value[:i], 1, *value[i + 1 :]]) for i, n in enumerate(value) if n > 1)
