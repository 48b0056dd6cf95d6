"""Errors of Vulkan, Metal and ROCm, and those of CUDA, OpenCL and TVM's runtime that only a log holds."""

from repro.model.rule import REPORT_IT, Rule

FEATURE_MISSING = Rule(
    "feature-missing",
    "invalid_source",
    "the device or target lacks a data type that the kernel uses",
    "Use a type that it has, such as float32. For Vulkan, take the target from the device (`from_device`).",
    r"error: \\?\"?(?:Half|Double) precision floating point not|Vulkan target does not support"
    r"|requires cl_khr_fp\d\d|'double' is not supported in Metal",
    "environment",
)
BAD_SHADER = Rule(
    "shader-does-not-compile",
    "invalid_source",
    "the generated shader does not compile",
    "",
    r"Fail to compile metal (?:source|lib)"
    r"|(?:program_source|\.metal|\.cl|<source>|<kernel>):\d{1,9}:\d{1,9}: error|== SPV_SUCCESS"
    r"|VK_ERROR_INVALID_SHADER|HIPRTC_ERROR_COMPILATION|Error while parsing WGSL",
    command=REPORT_IT,
)
BACKEND_RULES = (
    Rule(
        "binary-for-other-device",
        "no_binary_for_gpu",
        "a kernel built for another GPU, driver or system",
        "Build again for the GPU that runs it, with a toolkit no newer than its driver, and clear any cache "
        "of compiled kernels.",
        r"device kernel image is invalid|CUDA_ERROR_INVALID_(?:IMAGE|SOURCE)|cudaErrorInvalidKernelImage"
        r"|cudaErrorSymbolNotFound|cudaErrorInvalidSymbol|error: named symbol not found|_STATUS_ARCH_MISMATCH"
        r"|cudaErrorInvalidDeviceFunction|is not compatible with the current PyTorch|hipErrorNoBinaryForGpu"
        r"|hipErrorInvalid(?:Image|DeviceFunction|KernelFile)|hipErrorSharedObjectInitFailed"
        r"|shared object initialization failed|HSA_STATUS_ERROR_INVALID_(?:ISA|CODE_OBJECT)|INVALID_BINARY"
        r"|which is not supported on this OS|Target OS is incompatible|too old to be supported by the triton",
        "environment",
    ),
    Rule(
        "workgroup-over-limit",
        "resource_limit",
        "a kernel over the device's limits",
        "Use fewer threads in a group, or smaller shared and local tiles. Give the target the device's own "
        "`max_num_threads` and `max_shared_memory_per_block`.",
        r"<= maxTotalThreadsPerThreadgroup|threadgroup size limit"
        r"|Threadgroup memory size \(\d{1,12}\) exceeds|exceeds available (?:temporary registers|stack space)"
        r"|bytes of shared memory, but target supports|hipErrorLaunchOutOfResources"
        r"|hipErrorInvalidConfiguration|HSA_STATUS_ERROR_OUT_OF_RESOURCES|HSA_STATUS_ERROR_INVALID_ALLOCATION"
        r"|local memory (?:\(\d{1,12}\) exceeds limit|limit exceeded)"
        r"|stack (?:frame )?size (?:\(\d{1,12}\) exceeds limit|limit exceeded)"
        r"|exceeds the maximum allowed \(",
        "schedule",
    ),
    Rule(
        "device-page-fault",
        "illegal_address",
        "illegal memory access",
        "A kernel went out of bounds.",
        r"Memory access fault by GPU|hipErrorIllegalAddress"
        r"|HSA_STATUS_ERROR_MEMORY_(?:APERTURE_VIOLATION|FAULT)|GPU Address Fault|CallbackErrorPageFault",
    ),
    Rule(
        "device-watchdog",
        "timeout",
        "the system stopped a kernel that ran too long",
        "Give each kernel less work, or use a GPU that drives no display.",
        r"GPU Timeout Error|CallbackError(?:Timeout|ImpactingInteractivity)|hipErrorLaunchTimeOut",
        "unknown",
    ),
    Rule(
        "device-lost",
        "launch_failure",
        "the device was lost while a kernel ran",
        "A kernel went out of bounds, or ran until the driver's watchdog stopped it. Try a smaller workload.",
        r"VK_ERROR_DEVICE_LOST|ErrorDeviceLost|GPUError happens|Some problems on GPU happ|GPU Hang"
        r"|CallbackError(?:Hang|InnocentVictim|SubmissionsIgnored)"
        r"|Execution of the command buffer was aborted|hipErrorLaunchFailure|HSA_STATUS_ERROR_EXCEPTION"
        r"|EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST|INVALID_COMMAND_QUEUE|OpenCL Error, code=-9999",
    ),
    BAD_SHADER,
    Rule(
        "arguments-differ",
        "unknown",
        "a function is called with other arguments than it was built for",
        "Give it the shapes, types and device that it was compiled with. The message names the argument.",
        r"has an unsatisfied constraint|num_args should be|Tensor match failed",
        "unknown",
    ),
)
