"""Passes that rid a case of a feature. What survives them is its signature, so they run first."""

from collections.abc import Callable, Iterator
from functools import partial

from repro.compilers.tvm.edits.candidate import Candidate
from repro.compilers.tvm.edits.dropping import dropped, edited, unbound
from repro.model.edit import Edit
from repro.model.features import SCAFFOLDING, feature
from repro.model.primitives import PRIMITIVES
from repro.model.step import Step

_PLACING = ("set_scope", "compute_at", "reverse_compute_at", "compute_inline")
_PLAINER = {
    "reindex_cache_read": "cache_read",
    "reindex_cache_write": "cache_write",
    "cache_inplace": "cache_read",
}


def drop_features(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    names = dict.fromkeys(feature(candidate.steps[index]) for index in reversed(candidate.indices()))
    for name in names:
        if name not in SCAFFOLDING:
            yield from (Edit((name, way), make) for way, make in enumerate(ways_without(candidate, name)))


def ways_without(candidate: Candidate, name: str) -> Iterator[Callable[[], Candidate]]:
    """Its steps taken out; or scaffolding in their place, for the sake of the steps that build on them."""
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
    """What was done to a block that a step cut out, as rfactor does, is done to the original instead."""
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
