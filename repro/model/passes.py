"""TVM's lowering passes, by the names that a pass instrument sees."""

# Boolean options of TVM's PassContext that a case may switch on.
PASS_OPTIONS = frozenset(
    {
        "tirx.use_async_copy",
        "tirx.merge_static_smem",
        "tirx.disable_vectorize",
        "tirx.disable_storage_rewrite",
        "tirx.disable_cse_tir",
    }
)

# The properties of a CUDA target that rules and passes read.
TARGET_ATTRIBUTES = frozenset(
    {
        "arch",
        "max_num_threads",
        "max_threads_per_block",
        "max_shared_memory_per_block",
        "registers_per_block",
        "thread_warp_size",
        "l2_cache_size_bytes",
    }
)
# For a CUDA target that does not give them.
ASSUMED_LIMITS = {
    "max_threads_per_block": 1024,
    "max_shared_memory_per_block": 49152,
    "registers_per_block": 65536,
}


def is_single_pass(name: str) -> bool:
    """Whether the name is that of one pass. An instrument also sees each sequence of passes as a pass."""
    return name != "sequential" and not name.endswith("pipeline")


CUDA_PASS_OPTIONS = frozenset({"tirx.use_async_copy"})  # those that make TVM emit instructions of PTX
