"""Rules for what the driver, ptxas and the executors report. The first match wins."""

from repro.model.rule import Rule

_FIND_THE_STEP = "`repro shrink` finds the steps that matter."

# One lack, met when a cubin is built or when PTX is loaded.
NO_ASYNC_COPY = ("async-copy-needs-newer-arch", "ptx-async-copy-needs-newer-arch")

CUDA_RULES = (
    Rule(
        "init-after-fork",
        "init_after_fork",
        "CUDA cannot start in a process forked after its parent used CUDA",
        "Start workers with spawn or forkserver, or fork before anything touches CUDA. In a builder, name "
        "the target's `arch` instead of asking the device for its compute version.",
        r"cudaErrorInitializationError|CUDA_ERROR_NOT_INITIALIZED|initialization error"
        r"|CUDA driver initialization failed"
        r"|Cannot re-initialize CUDA in forked",
        "environment",
    ),
    Rule(
        "misaligned-access",
        "misaligned_address",
        "misaligned address",
        "A vector access is not aligned to its width. Drop `vectorize` on that stage, or make its row "
        "stride (`storage_align`, tile width) a multiple of the lanes. For a wmma load or store, make it a "
        "multiple of 16 bytes. Every later CUDA call in that process fails too.",
        r"misaligned address|Misaligned Address|MISALIGNED_ADDRESS|cudaErrorMisalignedAddress|is misaligned",
        signed_by_primitives=True,
    ),
    Rule(
        "illegal-access",
        "illegal_address",
        "illegal memory access",
        "A kernel went out of bounds, and the CUDA context is lost.",
        r"illegal memory access|ILLEGAL_ADDRESS|cudaErrorIllegalAddress|Warp Illegal Address"
        r"|Address 0x[0-9a-f]+ is out of bounds|Out-of-range shared or local address",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "out-of-bounds-read",
        "illegal_address",
        "read out of bounds",
        "A kernel reads outside a buffer; the output may still be right.",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "out-of-bounds-write",
        "illegal_address",
        "write out of bounds",
        "A kernel writes outside a buffer; the output may still be right.",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "shared-race",
        "data_race",
        "race on shared memory",
        "Two threads touch one place with no barrier between them.",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "global-race",
        "data_race",
        "race on global memory",
        "Two threads or blocks touch one place in no fixed order.",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "barrier-divergence",
        "data_race",
        "threads do not all reach the same barrier",
        "A barrier or a wmma call sits under a condition that differs between threads.",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "unwritten-memory",
        "wrong_result",
        "an output made from unwritten memory",
        "Set the buffer before it is read: a GPU leaves in it whatever was there.",
    ),
    Rule(
        "wrong-values",
        "wrong_result",
        "wrong result",
        "The kernel runs and computes something else. Do not use this build.",
        r"Mismatched elements: \d|Not equal to tolerance rtol|Tensor-likes are not (close|equal)",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "ptx-version-too-new",
        "unsupported_ptx_version",
        "PTX from a newer toolkit than the driver",
        "Update the driver, install an NVRTC no newer than it, or build a cubin.",
        r"UNSUPPORTED_PTX_VERSION|cudaErrorUnsupportedPtxVersion|compiled with an unsupported toolchain"
        r"|Unsupported \.version",
        "environment",
    ),
    Rule(
        "ptx-for-newer-arch",
        "invalid_ptx",
        "PTX for a newer architecture than the device",
        "PTX runs only on its own architecture and later ones. Set the target's `arch` to the device's.",
        blame="environment",
    ),
    Rule(
        "ptx-for-other-arch",
        "invalid_ptx",
        "PTX that uses the features of another architecture or family",
        "PTX for an `arch` that ends in `a` or `f` does not run on later GPUs. "
        "Name the device's, or drop the letter.",
        blame="environment",
    ),
    Rule(
        "ptx-too-much-shared-memory",
        "invalid_ptx",
        "PTX with more static shared memory than the device has",
        "Make the shared tiles smaller, or load them at an inner loop. The architecture is not the problem.",
        blame="schedule",
    ),
    Rule(
        "ptx-async-copy-needs-newer-arch",
        "invalid_ptx",
        "PTX with an asynchronous copy, for an architecture that has none",
        "Take `tirx.use_async_copy` off, or build for sm_80 or later.",
        blame="schedule",
    ),
    Rule(
        "async-copy-needs-newer-arch",
        "invalid_source",
        "an asynchronous copy, on an architecture that has none",
        "Take `tirx.use_async_copy` off, or build for sm_80 or later.",
        r"Feature 'cp\.async[\w.]*' requires \.target",
        "schedule",
    ),
    Rule(
        "invalid-ptx",
        "invalid_ptx",
        "the driver cannot compile the PTX",
        "If every config fails, the target's `arch` or the toolkit is newer than the device or driver. If "
        "a few fail, they use too much shared memory. Building a cubin shows ptxas's own message.",
        r"INVALID_PTX|cudaErrorInvalidPtx|PTX JIT compilation failed",
        "unknown",
    ),
    Rule(
        "cubin-for-other-arch",
        "no_binary_for_gpu",
        "a cubin for another architecture",
        "Set the target's `arch` to the device's, or ship PTX for an architecture no newer than it.",
        r"NO_BINARY_FOR_GPU|no kernel image is available|cudaErrorNoKernelImageForDevice"
        r"|invalid device function",
        "environment",
    ),
    Rule(
        "too-much-shared-memory",
        "resource_limit",
        "too much shared memory",
        "Make the shared tiles smaller. Static shared memory ends at 48 KiB, and dynamic at the GPU's limit.",
        r"uses too much shared data|out of resource: shared memory"
        r"|Failed to set the allowed dynamic shared memory size",
        "schedule",
    ),
    Rule(
        "oversized-cache",
        "resource_limit",
        "a shared array far larger than all of the tensors",
        "TVM has overestimated the region that a stage needs. Compute the stage at another loop, or split "
        "loops before fusing them.",
        blame="unknown",
    ),
    Rule(
        "shared-limit-not-raised",
        "resource_limit",
        "TVM's launch does not ask for the shared memory that its kernel needs",
        "Static and dynamic shared memory together pass 48 KiB, but TVM raises the limit only where the "
        "dynamic alone reaches that. Put all of the tiles in `shared.dyn`.",
    ),
    Rule(
        "launch-over-limit",
        "resource_limit",
        "a launch over the device's limits",
        "Use fewer threads in a block, a smaller grid along y and z, or less memory and fewer registers.",
        r"LAUNCH_OUT_OF_RESOURCES|too many resources requested|invalid configuration argument"
        r"|cudaErrorLaunchOutOfResources|cudaErrorInvalidConfiguration|out of resource: (threads|tensor)"
        r"|CUDALaunch Error: CUDA_ERROR_INVALID_VALUE|uses too much (local|parameter)",
        "schedule",
    ),
    Rule(
        "launch-failed",
        "launch_failure",
        "the kernel failed while running",
        "Usually an access out of bounds in shared or local memory.",
        r"unspecified launch failure|LAUNCH_FAILED|cudaErrorLaunchFailure|illegal instruction"
        r"|ILLEGAL_INSTRUCTION|cudaErrorIllegalInstruction|INVALID_ADDRESS_SPACE|cudaErrorInvalidAddressSpace"
        r"|operation not supported on global/shared address space|CUDA_ERROR_INVALID_PC"
        r"|invalid program counter|HARDWARE_STACK_ERROR|hardware stack error"
        r"|CUDA_ERROR_ASSERT|cudaErrorAssert"
        # PyTorch ends every CUDA error with a hint about "device-side assertions".
        r"|device-side assert triggered",
        signed_by_primitives=True,
        command=_FIND_THE_STEP,
    ),
    Rule(
        "deadline",
        "timeout",
        "it did not finish in time",
        "If the case is only large, raise `--timeout`. Otherwise look for a loop or barrier that never ends.",
        r"LAUNCH_TIMEOUT|cudaErrorLaunchTimeout|launch timed out and was terminated",
        "unknown",
    ),
    Rule(
        "worker-died",
        "unknown",
        "the process died while running the kernel",
        "Run the case again with `--sanitize`, or with `--executor cpu`.",
        blame="unknown",
    ),
)
