"""Rules for what a schedule promises and TVM takes on trust."""

from collections.abc import Iterator

import numpy as np

from repro.lower.ir import parameter_buffers
from repro.lower.soundness.elements import Grid
from repro.lower.soundness.nest import SPATIAL, Program
from repro.model.soundness import BrokenRule

# These ask for an optimisation and promise nothing, or have rules of their own.
_KNOWN_ANNOTATIONS = (
    *("pragma_auto_unroll_max_step", "pragma_unroll_explicit", "pragma_loop_partition_hint"),
    *("pragma_vectorize", "software_pipeline_", "double_buffer_scope", "meta_schedule.", "schedule_rule"),
    *("auto_copy", "vector_bytes", "local_stage", "warp_execution", "permuted_layout"),
    *("tirx.manifest_shared_memory_local_stage", "s_tir.manifest_shared_memory_local_stage"),
)


def arguments_keep_their_layout(program: Program) -> Iterator[BrokenRule]:
    if program.unscheduled is None or not any(step["op"] == "transform_layout" for step in program.steps):
        return
    pairs = zip(parameter_buffers(program.unscheduled), parameter_buffers(program.function), strict=True)
    for before, after in pairs:
        if before is not None and not before.same_as(after):
            yield BrokenRule(
                "the caller decides the layout of an argument", f"transform_layout changes {before.name}"
            )


def unguarded_splits_divide(program: Program) -> Iterator[BrokenRule]:
    if not any(arguments.get("disable_predication") for arguments in program.steps_named("split")):
        return
    for stage in program.stages:
        for variable in stage.block.iter_vars:
            grid = Grid(program)
            grid.conditions += [grid.value(predicate) for predicate in stage.predicates]
            end = grid.value(variable.dom.min) + grid.value(variable.dom.extent)
            (beyond,) = grid.where_valid(grid.value(variable.var) >= end)
            if beyond.any():
                yield BrokenRule(
                    "disable_predication promises an exact split", f"{stage.name} runs past its end"
                )


def assumed_layouts_are_injective(program: Program) -> Iterator[BrokenRule]:
    if not any(a.get("assume_injective_transform") for a in program.steps_named("transform_layout")):
        return
    for stage in program.stages:
        for write in stage.writes:
            grid, element, point = Grid(program), 0, 0
            for variable in (v for v in stage.block.iter_vars if int(v.iter_type) == SPATIAL):
                extent = grid.value(variable.dom.extent)
                position = grid.count(extent)
                grid.bind(variable.var, grid.value(variable.dom.min) + position)
                point = point * np.max(extent) + position
            for (start, _), size in zip(write.spans, write.buffer.shape, strict=True):
                element = element * grid.value(size) + grid.value(start)
            elements, points = grid.where_valid(element, point)
            if len(np.unique(elements)) < len(np.unique(points)):
                yield BrokenRule(
                    "assume_injective_transform promises each element a place of its own",
                    f"{stage.name} stores two in one",
                )


def annotations_are_known(program: Program) -> Iterator[BrokenRule]:
    for arguments in program.steps_named("annotate"):
        if not (key := arguments["ann_key"]).startswith(_KNOWN_ANNOTATIONS):
            yield BrokenRule(
                "an annotation may promise something false", f"no rule knows {key}", undecided=True
            )


RULES = (
    arguments_keep_their_layout,
    unguarded_splits_divide,
    assumed_layouts_are_injective,
    annotations_are_known,
)
