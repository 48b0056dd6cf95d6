"""Converting a trace, as a MetaSchedule database stores it, to Steps."""

from typing import Any

from repro.model.errors import InputError
from repro.model.primitives import PRIMITIVES
from repro.model.step import Step
from repro.triage.replay.graph import load_graph
from repro.triage.replay.graph_script import index_map_text

_READ, _WRITE = "read_buffer_index storage_scope", "write_buffer_index storage_scope"
# An instruction's primitive, the names of its inputs (`*` takes the rest), and those of its attributes.
# Older releases lack the last ones, which then keep their defaults.
_INSTRUCTIONS = {
    "GetBlock": ("get_sblock", "", "name _"),
    "GetSBlock": ("get_sblock", "", "name _"),
    "GetLoops": ("get_loops", "block", ""),
    "GetChildBlocks": ("get_child_blocks", "block_or_loop", ""),
    "GetProducers": ("get_producers", "block", ""),
    "GetConsumers": ("get_consumers", "block", ""),
    "GetOutputBlocks": ("get_output_blocks", "scope_block", ""),
    "Merge": ("merge", "*loops", ""),
    "Fuse": ("fuse", "*loops", "preserve_unit_iters"),
    "Split": ("split", "loop *factors", "preserve_unit_iters disable_predication"),
    "LoopPartition": ("loop_partition", "loop *factors", "preserve_unit_iters"),
    "Reorder": ("reorder", "*ordered_loops", ""),
    "ReorderBlockIterVar": ("reorder_block_iter_var", "block new_order", ""),
    "AddUnitLoop": ("add_unit_loop", "block_or_loop", ""),
    "Parallel": ("parallel", "loop", ""),
    "Vectorize": ("vectorize", "loop", ""),
    "Unroll": ("unroll", "loop", ""),
    "Bind": ("bind", "loop", "thread_axis"),
    "CacheRead": ("cache_read", "block consumer_blocks", _READ),
    "CacheWrite": ("cache_write", "block consumer_blocks", _WRITE),
    "ReindexCacheRead": ("reindex_cache_read", "block index_map", _READ),
    "ReindexCacheWrite": ("reindex_cache_write", "block index_map", _WRITE),
    "CacheInplace": ("cache_inplace", "block", _READ),
    "ReIndex": ("reindex", "block", "buffer_index buffer_kind"),
    "ReadAt": ("read_at", "loop block", _READ),
    "WriteAt": ("write_at", "loop block", _WRITE),
    "ComputeAt": ("compute_at", "block loop", "preserve_unit_loops index"),
    "ReverseComputeAt": ("reverse_compute_at", "block loop", "preserve_unit_loops index"),
    "ComputeInline": ("compute_inline", "block", ""),
    "ReverseComputeInline": ("reverse_compute_inline", "block", ""),
    "DecomposeReduction": ("decompose_reduction", "block loop", ""),
    "DecomposePadding": ("decompose_padding", "block loop", ""),
    "RFactor": ("rfactor", "loop", "factor_axis"),
    "StorageAlign": ("storage_align", "block", "buffer_index axis factor offset"),
    "SetScope": ("set_scope", "block", "buffer_index storage_scope"),
    "Blockize": ("blockize", "target", "preserve_unit_iters"),
    "Tensorize": ("tensorize", "block_or_loop", "tensor_intrin preserve_unit_iters"),
    "Annotate": ("annotate", "block_or_loop ann_val", "ann_key"),
    "Unannotate": ("unannotate", "block_or_loop", "ann_key"),
    "TransformLayout": (
        "transform_layout",
        "block index_map",
        "buffer_index buffer_kind pad_value assume_injective_transform",
    ),
    "TransformBlockLayout": ("transform_block_layout", "block", "index_map"),
    "PadEinsum": ("pad_einsum", "block", "padding"),
    "RollingBuffer": ("rolling_buffer", "block", "write_buffer_index"),
}


def steps_from_json(trace: Any) -> tuple[Step, ...]:
    """Return the trace's steps, with each sampled value replaced by its recorded decision."""
    steps = []
    values: dict[str, Any] = {"None": None}
    try:
        decisions = dict(trace[1])
        for index, (kind, inputs, attributes, outputs) in enumerate(trace[0]):
            if kind in ("SamplePerfectTile", "SamplePartitionedTile"):
                values.update(zip(outputs, decisions[index], strict=True))
            elif kind == "SampleCategorical":
                values[outputs[0]] = attributes[0][decisions[index]]
            elif kind != "EnterPostproc":
                steps.append(_step(kind, [_input(item, values) for item in inputs], attributes, outputs))
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError("its trace is not a list of instructions with their decisions") from None
    return tuple(steps)


def _input(item: Any, values: dict[str, Any]) -> Any:
    if isinstance(item, list):
        return [_input(element, values) for element in item]
    if isinstance(item, str):
        return item[1:-1] if item.startswith('"') else values.get(item, item)
    return item


def _step(kind: str, inputs: list[Any], attributes: list[Any], outputs: list[str]) -> Step:
    if kind not in _INSTRUCTIONS:
        raise InputError(f"its trace uses {kind[:40]!r}, which is not on the allow-list")
    op, input_names, attribute_names = _INSTRUCTIONS[kind]
    if kind == "TransformLayout" and len(inputs) == 1:  # the map was once the third attribute
        inputs, attributes = [*inputs, attributes[2]], [*attributes[:2], *attributes[3:]]
    arguments = dict(zip(attribute_names.split(), attributes, strict=False))
    for position, name in enumerate(input_names.split()):
        if name.startswith("*"):
            arguments[name[1:]] = inputs[position:]
        elif position < len(inputs):
            arguments[name] = inputs[position]
    arguments.pop("_", None)
    if "buffer_kind" in arguments:
        arguments["buffer"] = [("read", "write")[arguments.pop("buffer_kind")], arguments.pop("buffer_index")]
    for name, parameter_kind, _ in PRIMITIVES[op].parameters:
        if parameter_kind == "bool" and name in arguments:
            arguments[name] = bool(arguments[name])
        elif parameter_kind in ("index_map", "pad_value") and isinstance(arguments.get(name), str):
            arguments[name] = index_map_text(load_graph(arguments[name])[0])
    return Step(op, arguments, tuple(outputs))
