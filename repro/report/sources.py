"""Where in TVM's repository a culprit is written, as of 0.27, for a fault that leaves no backtrace."""

import re

from repro.model.cause import OPENCL, Cause

_PRIMITIVES = {
    "block_annotate": "storage_align set_scope",
    "annotate": "annotate unannotate",
    "blockize_tensorize": "blockize tensorize",
    "cache_read_write": "cache_read cache_write cache_inplace reindex reindex_cache_read reindex_cache_write",
    "compute_at": "compute_at reverse_compute_at",
    "compute_inline": "compute_inline reverse_compute_inline fuse_reduction_epilogue",
    "for_kind": "parallel vectorize bind unroll",
    "get_block_loop": "get_sblock get_loops get_child_blocks get_producers get_consumers get_output_blocks",
    "layout_transformation": "transform_layout transform_block_layout",
    "loop_transformation": "merge fuse split loop_partition reorder add_unit_loop",
    "read_write_at": "read_at write_at",
    "reduction": "decompose_reduction rfactor",
}
# The files that are not simply the culprit's name in lower case.
_STEMS = {
    **{name: stem for stem, names in _PRIMITIVES.items() for name in names.split()},
    "CompactBufferAllocation": "compact_buffer_region",
    "HoistIfThenElse": "hoist_expression",
    "InsertHoistIfThenElse": "hoist_expression",
    "InferFragment": "tensorcore_infer_fragment",
    "LowerAutoCopy": "memhammer_lower_auto_copy",
    "NarrowDataType": "narrow_datatype",
    "PlanAndUpdateBufferAllocationLocation": "plan_update_buffer_allocation_location",
    "ThreadSync": "thread_storage_sync storage_access",
    "InlineConstantScalars": "auto_inline",
    "ParallelizeVectorizeUnroll": "parallel_vectorize_unroll",
    "RMSNorm": "rmsnorm",
    "MatmulTensorization": "matmul",
    "MatmulInt8Tensorization": "matmul",
    **{
        f"{dtype}{part}Legalize": "unsupported_dtype_legalize"
        for dtype in ("BF16", "FP8")
        for part in ("Compute", "Storage")
    },
}
_OPERATORS = {
    **{name: name for name in ("conv1d", "conv2d", "conv3d", "depthwise_conv2d", "dense", "batch_matmul")},
    **{name: name for name in ("softmax", "layer_norm", "rms_norm")},
    "transposed_conv2d": "conv2d_transpose",
    "winograd_conv2d": "conv2d",
    **dict.fromkeys(("pool2d", "adaptive_pool2d", "global_pool2d"), "pooling"),
}
_FOLDERS = {
    "": "src/s_tir/schedule/primitive/{}.cc",
    "s_tir": "src/s_tir/transform/{}.cc",
    "tirx": "src/tirx/transform/{}.cc",
    "dlight.gpu": "python/tvm/s_tir/dlight/gpu/{}.py",
    "meta_schedule": "src/s_tir/meta_schedule/schedule_rule/{}.cc",
}
_POSTPROCESSORS = ("Disallow", "Rewrite", "Verify")
_MISALIGNED = ("misaligned-access", "misaligned-read", "misaligned-write")
_OPENCL_GENERATOR = "src/backend/opencl/codegen/codegen_opencl.cc"
_CODE_GENERATOR = ("src/backend/cuda/codegen/codegen_cuda.cc", "src/target/source/codegen_c.cc")


def source_files(cause: Cause) -> tuple[str, ...]:
    """Return the culprit's files, the likeliest first; none for NVIDIA's toolchain or a user's function."""
    if cause.kind == "toolchain":
        return ()
    if cause.kind == "codegen" and cause.done.place == OPENCL:
        return (_OPENCL_GENERATOR, _CODE_GENERATOR[1])
    if cause.kind == "codegen":  # loads and stores are printed by the base class
        return _CODE_GENERATOR[::-1] if cause.done.name in _MISALIGNED else _CODE_GENERATOR
    if cause.kind == "workload":
        stem = _OPERATORS.get(cause.done.place or "")
        return (f"python/tvm/topi/nn/{stem}.py",) if stem else ()
    package, _, name = cause.name.rpartition(".")
    if (path := _FOLDERS.get(package)) is None:
        return ()
    if package == "meta_schedule" and name.startswith(_POSTPROCESSORS):
        path = path.replace("schedule_rule", "postproc")
    stems = _STEMS.get(name) or snake_case(name)
    return tuple(map(path.format, stems.split()))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
