"""Rules for what the wmma intrinsics ask of a schedule, and `tensorize` does not check."""

from collections.abc import Iterator

from repro.compilers.tvm.evaluator.scope import Dtype
from repro.compilers.tvm.ir.nodes import Node, kind, op_name, region_buffer
from repro.compilers.tvm.soundness.nest import Program
from repro.model.soundness import BrokenRule

_ROW_BYTES = 16
_MOVES = ("tvm_load_matrix_sync", "tvm_store_matrix_sync")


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
    """Only the load says whether a fragment is transposed: both products become the same call."""
    names = [arguments["tensor_intrin"] for arguments in program.steps_named("tensorize")]
    loads = {"_trans" in name for name in names if name.startswith("wmma_load") and "_b_" in name}
    products = {"_trans" in name for name in names if name.startswith("wmma_sync")}
    if loads and products and loads != products:
        yield BrokenRule(
            "a transposed product needs a transposed load", "the intrinsics for matrix_b do not agree"
        )


def _moves_fragments(block: Node) -> bool:
    return kind(block.body) == "Evaluate" and op_name(block.body.value) in _MOVES


RULES = (fragment_rows_are_aligned, operands_are_loaded_as_they_are_multiplied)
