"""Passes that rid a case of a feature. What survives them is its signature, so they run first."""

from collections.abc import Callable, Iterator
from functools import partial

from repro.compilers.tvm.edits.candidate import Sketch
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


def drop_features(sketch: Sketch) -> Iterator[Edit[Sketch]]:
    names = dict.fromkeys(feature(sketch.steps[index]) for index in reversed(sketch.indices()))
    for name in names:
        if name not in SCAFFOLDING:
            yield from (Edit((name, way), make) for way, make in enumerate(ways_without(sketch, name)))


def ways_without(sketch: Sketch, name: str) -> Iterator[Callable[[], Sketch]]:
    """Its steps taken out; or scaffolding in their place, for the sake of the steps that build on them."""
    steps = {index: step for index, step in enumerate(sketch.steps) if feature(step) == name}
    plainer = {index: _as_scaffolding(step) for index, step in steps.items()}
    if name != "shared.dyn":
        yield partial(dropped, sketch, steps)
    if name == "vthread":
        yield partial(unbound, sketch, list(steps))
    elif any(plainer.values()):
        yield partial(edited, sketch, plainer)
    elif any(PRIMITIVES[step.op].returns == "block" for step in steps.values()):
        yield partial(_merged_back, sketch, steps)


def _merged_back(sketch: Sketch, steps: dict[int, Step]) -> Sketch:
    """What was done to a block that a step cut out, as rfactor does, is done to the original instead."""
    heirs = {handle: sketch.stage_of(step.uses[0]) for step in steps.values() for handle in step.defines}
    placing = [index for index in sketch.indices(*_PLACING) if sketch.steps[index].uses[0] in heirs]
    return edited(sketch, dict.fromkeys([*steps, *placing]), heirs)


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
