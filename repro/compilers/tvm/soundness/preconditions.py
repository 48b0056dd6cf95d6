"""Rules for unchecked preconditions: what primitives and wmma intrinsics assume, and TVM does not check."""

from collections.abc import Iterator

import numpy as np

from repro.compilers.tvm.evaluator.scope import Dtype
from repro.compilers.tvm.ir.nodes import (
    LOADS,
    Node,
    buffers_read,
    dtype_of,
    kind,
    loads_in,
    op_name,
    operands,
    parameter_buffers,
    region_buffer,
)
from repro.compilers.tvm.soundness.elements import Iterations
from repro.compilers.tvm.soundness.nest import SPATIAL, Access, Program, Undecidable
from repro.model.soundness import BrokenRule

# These are hints with no precondition, or have rules of their own.
_KNOWN_ANNOTATIONS = (
    *("pragma_auto_unroll_max_step", "pragma_unroll_explicit", "pragma_loop_partition_hint"),
    *("pragma_vectorize", "software_pipeline_", "double_buffer_scope", "meta_schedule.", "schedule_rule"),
    *("auto_copy", "vector_bytes", "local_stage", "warp_execution", "permuted_layout"),
    *("tirx.manifest_shared_memory_local_stage", "s_tir.manifest_shared_memory_local_stage"),
)
_WIDER_TYPES = {
    **dict.fromkeys(["float16", "bfloat16"], ("float32", "float64")),
    "float32": ("float64",),
    "int8": ("int16", "int32", "int64", "float16", "float32", "float64"),
    "uint8": ("int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"),
    "int16": ("int32", "int64", "float32", "float64"),
    "int32": ("int64", "float64"),
}
_ROW_BYTES = 16
_MOVES = ("tvm_load_matrix_sync", "tvm_store_matrix_sync")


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
            grid = Iterations(program)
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
    # An argument keeps its layout. Padding that is inlined into its writer is left out by a guard.
    arguments = set(map(hash, parameter_buffers(program.function)))
    for stage in program.stages:
        for write in (write for write in stage.writes if hash(write.buffer) not in arguments):
            grid, element, point = Iterations(program), 0, 0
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


def declared_regions_hold_the_accesses(program: Program) -> Iterator[BrokenRule]:
    rule = "a stage must declare all that it reads and writes"
    for _ in program.steps_named("unsafe_hide_buffer_access"):
        yield BrokenRule(rule, "unsafe_hide_buffer_access hides a buffer from TVM", undecided=True)
    for stage in program.stages:
        for verb, accesses in (("read", stage.reads), ("write", stage.writes)):
            for index in stage.block.annotations.get(f"explicit_{verb}_region", ()):
                if _leaves_its_region(access := accesses[int(index)], verb):
                    yield BrokenRule(
                        rule,
                        f"{stage.name} {verb}s {access.buffer.name} outside the annotated region",
                        undecided=verb == "read" and "if_then_else" in str(stage.block.body),
                    )


def _leaves_its_region(access: Access, verb: str) -> bool:
    """Whether the stage accesses the buffer outside its declared region, even under an `if_then_else`."""
    store = access.stage.block.body
    if kind(store) != "BufferStore":
        raise Undecidable(f"{access.stage.name} has an annotated region, and is more than one store")
    loads = loads_in(store.value)
    uses = [store] if verb == "write" else [it for it in loads if region_buffer(it).same_as(access.buffer)]
    for use in uses:
        grid, outside = Iterations(access.stage.program), np.False_
        grid.conditions += [grid.value(predicate) for predicate in access.stage.predicates]
        for index, (start, extent) in zip(use.indices, access.spans, strict=True):
            offset = grid.value(index) - grid.value(start)
            outside = outside | (offset < 0) | (offset >= (1 if extent is None else grid.value(extent)))
        if grid.where_valid(outside)[0].any():
            return True
    return False


def new_dtypes_hold_the_values(program: Program) -> Iterator[BrokenRule]:
    """Check that unsafe_set_dtype only widens, since it casts each value that is stored."""
    wanted = {arguments["dtype"] for arguments in program.steps_named("unsafe_set_dtype")}
    for stage in program.stages if wanted else ():
        store = stage.block.body
        if kind(store) == "BufferStore" and kind(store.value) == "Cast" and dtype_of(store.buffer) in wanted:
            old, new = dtype_of(store.value.value), dtype_of(store.buffer)
            if new not in _WIDER_TYPES.get(old, ()):
                yield BrokenRule(
                    "a buffer's new dtype must hold its values", f"{stage.name} stores {old} as {new}"
                )


def fused_epilogues_are_linear(program: Program) -> Iterator[BrokenRule]:
    """Check that fuse_reduction_epilogue fused no clipping, which it would apply to each partial sum."""
    if not any(program.steps_named("fuse_reduction_epilogue")):
        return
    for stage in program.stages:
        store = stage.block.body
        if stage.accumulates and kind(store) == "BufferStore" and _clips_a_sum(store.value, store.buffer):
            yield BrokenRule(
                "only a linear epilogue can be fused into a reduction", f"{stage.name} clips its partial sums"
            )


def _clips_a_sum(value: Node, accumulator: Node) -> bool:
    def holds_the_sum(node: Node) -> bool:
        return kind(node) not in LOADS and any(each.same_as(accumulator) for each in buffers_read(node))

    return kind(value) in ("Min", "Max") and any(map(holds_the_sum, operands(value)))


def annotations_are_known(program: Program) -> Iterator[BrokenRule]:
    for arguments in program.steps_named("annotate"):
        if not (key := arguments["ann_key"]).startswith(_KNOWN_ANNOTATIONS):
            yield BrokenRule(
                "an annotation may promise something false", f"no rule knows {key}", undecided=True
            )


def fragment_rows_are_aligned(program: Program) -> Iterator[BrokenRule]:
    for uses in program.buffers:
        if uses.scope == "wmma" or not any(_moves_fragments(stage.block) for stage in uses.stages):
            continue
        width = Dtype.of(uses.buffer).width
        for block in (realize.block for stage in uses.stages for realize in stage.realizes):
            for index, _, factor, offset in block.annotations.get("buffer_dim_align", ()):
                is_padded = region_buffer(block.writes[int(index)]).same_as(uses.buffer)
                if is_padded and any(int(number) * width % _ROW_BYTES for number in (factor, offset)):
                    yield BrokenRule(
                        f"a fragment's rows lie a multiple of {_ROW_BYTES} bytes apart",
                        f"storage_align gives {uses.name} a stride of {int(offset)} more than a multiple of "
                        f"{int(factor)} elements",
                    )


def operands_are_loaded_as_they_are_multiplied(program: Program) -> Iterator[BrokenRule]:
    """Check that wmma loads and products agree on transposing B. Only the load has an effect on it."""
    names = [arguments["tensor_intrin"] for arguments in program.steps_named("tensorize")]
    loads = {"_trans" in name for name in names if name.startswith("wmma_load") and "_b_" in name}
    products = {"_trans" in name for name in names if name.startswith("wmma_sync")}
    if loads and products and loads != products:
        yield BrokenRule(
            "a transposed product needs a transposed load", "the intrinsics for matrix_b do not agree"
        )


def _moves_fragments(block: Node) -> bool:
    return kind(block.body) == "Evaluate" and op_name(block.body.value) in _MOVES


RULES = (
    arguments_keep_their_layout,
    unguarded_splits_divide,
    assumed_layouts_are_injective,
    declared_regions_hold_the_accesses,
    new_dtypes_hold_the_values,
    fused_epilogues_are_linear,
    annotations_are_known,
    fragment_rows_are_aligned,
    operands_are_loaded_as_they_are_multiplied,
)
