"""The schedule primitives that a Step may name, with their parameters as in TVM's Python API."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "block",  # a handle, or a block's name where a script passed one (recorded as a look-up)
    "loop",
    "handle",  # a block or a loop
    "blocks",
    "loops",  # passed to TVM as *args
    "target",  # blockize takes one loop or a list of blocks
    "int",
    "seed",
    "ints",
    "factors",  # integers, at most one of them None
    "bool",
    "name",
    "axis",  # a thread axis
    "buffer",  # ["read" | "write", index]
    "index_map",  # lambda text
    "pad_value",  # a number, or lambda text
    "value",  # an annotation: a number, a name or a list of them
]
REQUIRED: Any = object()


class Parameter(NamedTuple):
    name: str
    kind: Kind
    default: Any = REQUIRED


class Primitive(NamedTuple):
    parameters: tuple[Parameter, ...]
    returns: Literal["block", "loop", "blocks", "loops"] | None = None


def _takes(returns: Any = None, /, **parameters: Any) -> Primitive:
    """Each keyword is a kind, or a (kind, default) pair."""
    pairs = ((name, spec if isinstance(spec, tuple) else (spec,)) for name, spec in parameters.items())
    return Primitive(tuple(Parameter(name, *spec) for name, spec in pairs), returns)


_KEEP_UNIT = ("bool", True)
_MOVE = _takes(block="block", loop="loop", preserve_unit_loops=("bool", False), index=("int", -1))
_READ = {"block": "block", "read_buffer_index": "int", "storage_scope": "name"}
_WRITE = {"block": "block", "write_buffer_index": "int", "storage_scope": "name"}

PRIMITIVES: Mapping[str, Primitive] = {
    "get_sblock": _takes("block", name="name"),
    "get_loops": _takes("loops", block="block"),
    "get_child_blocks": _takes("blocks", block_or_loop="handle"),
    "get_producers": _takes("blocks", block="block"),
    "get_consumers": _takes("blocks", block="block"),
    "get_output_blocks": _takes("blocks", scope_block="block"),
    "merge": _takes("loop", loops="loops"),
    "fuse": _takes("loop", loops="loops", preserve_unit_iters=_KEEP_UNIT),
    "split": _takes(
        "loops",
        loop="loop",
        factors="factors",
        preserve_unit_iters=_KEEP_UNIT,
        disable_predication=("bool", False),
    ),
    "loop_partition": _takes("loops", loop="loop", factors="factors", preserve_unit_iters=_KEEP_UNIT),
    "reorder": _takes(ordered_loops="loops"),
    "reorder_block_iter_var": _takes(block="block", new_order="ints"),
    "add_unit_loop": _takes("loop", block_or_loop="handle"),
    "parallel": _takes(loop="loop"),
    "vectorize": _takes(loop="loop"),
    "bind": _takes(loop="loop", thread_axis="axis"),
    "unroll": _takes(loop="loop"),
    "cache_read": _takes("block", **_READ, consumer_blocks=("blocks", None)),
    "cache_write": _takes("block", **_WRITE, consumer_blocks=("blocks", None)),
    "reindex_cache_read": _takes("block", **_READ, index_map="index_map"),
    "reindex_cache_write": _takes("block", **_WRITE, index_map="index_map"),
    "cache_inplace": _takes("blocks", **_READ),
    "cache_index": _takes("blocks", block="block", storage_scope="name", cse_thresh=("int", 0)),
    "reindex": _takes("block", block="block", buffer="buffer"),
    "read_at": _takes("block", loop="loop", **_READ),
    "write_at": _takes("block", loop="loop", **_WRITE),
    "compute_at": _MOVE,
    "reverse_compute_at": _MOVE,
    "compute_inline": _takes(block="block"),
    "reverse_compute_inline": _takes(block="block"),
    "fuse_reduction_epilogue": _takes(reduction_block="block", epilogue_block="block"),
    "decompose_reduction": _takes("block", block="block", loop="loop"),
    "rfactor": _takes("block", loop="loop", factor_axis="int"),
    "storage_align": _takes(block="block", buffer_index="int", axis="int", factor="int", offset="int"),
    "set_scope": _takes(block="block", buffer_index="int", storage_scope="name"),
    "blockize": _takes("block", target="target", preserve_unit_iters=_KEEP_UNIT),
    "tensorize": _takes(block_or_loop="handle", tensor_intrin="name", preserve_unit_iters=_KEEP_UNIT),
    "annotate": _takes(block_or_loop="handle", ann_key="name", ann_val="value"),
    "unannotate": _takes(block_or_loop="handle", ann_key="name"),
    "transform_layout": _takes(
        block="block",
        buffer="buffer",
        index_map="index_map",
        pad_value=("pad_value", None),
        assume_injective_transform=("bool", False),
    ),
    "transform_block_layout": _takes(block="block", index_map="index_map"),
    "decompose_padding": _takes("block", block="block", loop="loop"),
    "pad_einsum": _takes(block="block", padding="ints"),
    "rolling_buffer": _takes(block="block", write_buffer_index="int"),
    "annotate_buffer_access": _takes(
        block="block", buffer_index="int", buf_type="name", gen_new_ranges="index_map"
    ),
    "unsafe_hide_buffer_access": _takes(block="block", buf_type="name", buf_index_array="ints"),
    "unsafe_set_dtype": _takes(block="block", buffer_index="int", dtype="name"),
    "sample_compute_location": _takes("loop", block="block", decision="int"),
    # Ours: the lowering worker expands these two into the primitives above.
    "apply_dlight": _takes(rule="name"),
    "sample_design_space": _takes(seed="seed", rules=("name", "cuda")),
}

# Schedule's other methods. They change no function, or give numbers, which a step holds as they were drawn.
NOT_STEPS = frozenset(
    {
        *("can_decompose_padding", "copy", "enter_postproc", "fork_seed", "get", "get_sref", "remove_rv"),
        *("seed", "show", "work_on", "sample_categorical", "sample_partitioned_tile", "sample_perfect_tile"),
    }
)
HANDLE_KINDS = frozenset({"block", "loop", "handle", "blocks", "loops", "target"})
EXPANDED = frozenset({"apply_dlight", "sample_design_space"})
LOOKUPS = frozenset(op for op in PRIMITIVES if op.startswith("get_"))

# In a Step's outputs, as in Python: one result that is not used, and any number of them.
UNUSED, REST = "_", "*_"
