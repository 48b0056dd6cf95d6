"""Rules for what TVM and NVRTC report. The first match wins."""

from repro.model.rule import Rule

_BIND = (
    "Bind a loop of every stage to blockIdx or threadIdx, inline the stage, or compute it under a bound one."
)
REPORT_IT = "If the schedule is sound this is TVM's bug: `repro report` writes a reproducer to file."

COMPILER_RULES = (
    Rule(
        "not-legalized",
        "compiler_error",
        "an operator that is never legalised",
        "Give the operator a layout and attributes that TVM has a function for, or write it with `emit_te`.",
        blame="compiler",
    ),
    Rule(
        "unbound-refused",
        "missing_thread_binding",
        "work with no thread binding, which TVM refuses",
        _BIND,
        r"Did you forget to bind|directly accessed by (the )?host memory",
        "schedule",
    ),
    Rule(
        "unbound-no-kernel",
        "missing_thread_binding",
        "no thread binding, so TVM builds no kernel",
        f"{_BIND} A CPU schedule (`parallel`) does not run on a GPU target.",
        blame="schedule",
    ),
    Rule(
        "unbound-stage",
        "missing_thread_binding",
        "a stage with no thread binding, which TVM leaves in host code",
        _BIND,
        blame="schedule",
    ),
    Rule(
        "reduction-buffer-lost",
        "compiler_error",
        "a cross-thread reduction loses its buffer",
        "Take the unroll pragma off the kernel that reduces across threads.",
        # One defect: which of the two messages appears changes as the case shrinks.
        r"load_remap_|\bred_(buf|result)[^\n]{0,200}not passed in as API arguments",
        damage="undefined-variable",
        command=REPORT_IT,
    ),
    Rule(
        "odd-half-lanes",
        "compiler_error",
        "an odd number of float16 lanes",
        "Vectorise float16 and bfloat16 by 2, 4 or 8.",
        r"even number of lanes for half type|even lane for bfloat16 type",
        "schedule",
    ),
    Rule(
        "cross-thread-reduction-refused",
        "compiler_error",
        "a reduction across threads in a form that TVM does not lower",
        "Make the reduction's loops the innermost ones, with no other stage after the reduction inside them. "
        "Keep the reducer's own initial value, and give every thread axis a constant extent.",
        r"Cross-thread reduction (requires|cannot)|No matched reducer for the identity"
        r"|Need constant extent for reduce set",
        "schedule",
    ),
    Rule(
        "barrier-in-condition",
        "compiler_error",
        "a barrier is needed inside a condition",
        "Split the loops of the shared stage by factors that divide them.",
        r"Cannot insert syncs inside condition",
        "schedule",
    ),
    Rule(
        "check failed: pipeline_stages.size() == original_order.size()",
        "compiler_error",
        "a pipeline has fewer stages than statements",
        "Give a stage to each statement after lowering, where a reduction with no loop around it is two.",
        r"pipeline_stages\.size\(\) == original_order\.size\(\)",
        "schedule",
    ),
    Rule(
        "local-stage-refused",
        "compiler_error",
        "a copy through registers in a form that TVM does not lower",
        "Put manifest_shared_memory_local_stage only on a single store to shared memory. Up to its "
        "buffer's allocation, the loops around it must be serial or vectorised, and hold nothing else.",
        r"Expect the ancestor loops to|Expect the shared memory allocation to be in the parent block"
        r"|Expect the body of the block to be BufferStore to shared memory",
        "schedule",
    ),
    Rule(
        "async-copy-as-dma",
        "compiler_error",
        "an asynchronous copy is lowered to a DMA call that CUDA does not have",
        "Spread the copy over threads, or take software_pipeline_async_stages off.",
        r"Unresolved call [^\n]{0,200}\bdma_",
        command=REPORT_IT,
    ),
    Rule(
        "extent-not-constant",
        "compiler_error",
        "a vectorised or unrolled loop has no constant extent",
        "Split the loop by a constant, and take any pragma_loop_partition_hint off it.",
        r"Failed to vectorize loop with extent|Cannot unroll non-constant loop",
        "schedule",
    ),
    Rule(
        "vector-too-wide",
        "compiler_error",
        "a vector type that CUDA does not have",
        "Vectorise by 2, 4 or 8 lanes, and by at most 16 bytes.",
        r"Cannot convert type \S{1,60}x\d+ to CUDA type|Ramp of more than 4 lanes"
        r"|even lane for \w{1,60} type with|!type_name\.empty\(\)",  # the last: eight 64-bit indices
        "schedule",
    ),
    Rule(
        "size-not-constant",
        "compiler_error",
        "a shared or local buffer has no constant size",
        "Cache a tile within one element of the dynamic axis, or pad that axis to whole tiles: `pad_einsum`.",
        r"Can only handle constant size stack allocation",
        "schedule",
    ),
    # A primitive that raises one of the next four was given nothing that it could refuse.
    Rule(
        "map-key-missing",
        "compiler_error",
        "looks up a key that its map lacks",
        "",
        r"key is not in Map",
        "compiler",
        command=REPORT_IT,
    ),
    Rule(
        "index-widths-mixed",
        "compiler_error",
        "mixes 32-bit and 64-bit indices",
        "Schedule the function with static shapes and 32-bit indices.",
        r"mismatched types\. int(32|64) vs\. int(32|64)|e_ty\.bits\(\) <= loop_var_ty\.bits\(\)"
        r"|extent of an IterVar \(int(32|64)\) must match",
        "compiler",
        command=REPORT_IT,
    ),
    Rule(
        "check failed: intset.HasLowerBound() && intset.HasUpperBound()",
        "compiler_error",
        "a required region has no bound",
        "Place the stage before its consumer's loops are fused.",
        r"intset\.HasLowerBound\(\) && intset\.HasUpperBound\(\)",
        "compiler",
        is_in_shared_code=True,
        command=REPORT_IT,
    ),
    Rule(
        "check failed: CanProveDivisible(info.padding_factor, divisor)",
        "compiler_error",
        "fused loops of a variable extent fail the index analysis",
        "Do not fuse the loops of a stage whose tile differs from place to place.",
        r"CanProveDivisible\(info\.padding_factor, divisor\)",
        "compiler",
        is_in_shared_code=True,
        command=REPORT_IT,
    ),
    Rule(
        "check failed: !divisor.is_const(N)",
        "compiler_error",
        "the analysis of bounds takes a divisor for zero",
        "Do not fuse the loops of a stage whose tile differs from place to place.",
        r"!divisor\.is_const\(0\)",
        "compiler",
        is_in_shared_code=True,
        command=REPORT_IT,
    ),
    Rule(
        "global-buffer-in-kernel",
        "compiler_error",
        "a global buffer is allocated inside a kernel",
        "Give the stage a shared or local scope, or bind the kernel's outermost loop to blockIdx.",
        r"Cannot allocate global memory when targeting CUDA",
        "schedule",
    ),
    Rule(
        "fragment-address-of-another-type",
        "compiler_error",
        "a fragment's memory was merged with a buffer of another type",
        "Set the pass option tirx.disable_storage_rewrite.",
        r"tvm_access_ptr element type must match the source buffer",
        command=REPORT_IT,
    ),
    Rule(
        "pipeline-loses-fragment",
        "compiler_error",
        "nested software pipelines lose the shape of a fragment",
        "Take the pipeline off the inner loop.",
        r"it != fragment_info_\.end\(\)",
        command=REPORT_IT,
    ),
    Rule(
        "fragment-not-tensorized",
        "compiler_error",
        "a wmma buffer is used without its intrinsics",
        "Tensorize each stage that uses a wmma scope: the fill, both loads, the product and the store.",
        r"Cannot find shape of the wmma fragment|Tensorecore fragment \S{1,200} must be filled",
        "schedule",
    ),
    Rule(
        "not-a-stage-pipeline",
        "compiler_error",
        "a step is refused, since an earlier one left a consumer uncovered",
        "Move the stage before its consumer is inlined, or pad the operator to whole tiles.",
        r"The scope \S{1,40} is not a stage pipeline",
        command=REPORT_IT,
    ),
    # NVRTC has the same words for other defects of the code generator.
    Rule(
        "float8-operator-missing",
        "invalid_source",
        "float8 arithmetic is printed with operators that CUDA lacks",
        "Cast to float16 before the arithmetic.",
        r"operand types are: __nv_fp8",
        "compiler",
        command=REPORT_IT,
    ),
    Rule(
        "half-function-missing",
        "invalid_source",
        "a float16 function is printed that CUDA lacks",
        "Cast to float32 before that function.",
        r'identifier "h(sinh|cosh|asinh?|acosh?|atanh?|atan2|log1p)" is undefined',
        "compiler",
        command=REPORT_IT,
    ),
    Rule(
        "compiler-crash",
        "compiler_crash",
        "the compiler died on a signal",
        "",
        signed_by_primitives=True,
        command=REPORT_IT,
    ),
)
