"""Errors of the set-up, for which no schedule is at fault: the machine, the installation and RPC."""

from repro.model.rule import Rule


def environment(name: str, title: str, advice: str, pattern: str, command: str = "") -> Rule:
    """Return a rule for an error that is blamed on the environment."""
    return Rule(name, "unknown", title, advice, pattern, "environment", command=command)


NO_DEVICE = environment(
    "no-device",
    "no usable GPU or driver",
    "Check that the driver's own tool (`nvidia-smi`, `rocminfo`, `clinfo`, `vulkaninfo`) sees the GPU from "
    "this shell or container, that the driver is new enough for the toolkit, and CUDA_VISIBLE_DEVICES.",
    r"no CUDA-capable device|CUDA_ERROR_NO_DEVICE|cudaErrorNoDevice|driver version is insufficient"
    r"|cudaErrorInsufficientDriver|invalid device ordinal|CUDA_ERROR_INVALID_DEVICE|busy or unavailable"
    r"|CUDA_ERROR_DEVICE_UNAVAILABLE|Found no NVIDIA driver|No (?:CUDA|HIP) GPUs are available"
    r"|NVIDIA driver on your system is too old|forward compatibility was attempted|CUDA_ERROR_COMPAT_NOT"
    r"|unsupported display driver|CUDA_ERROR_SYSTEM_(?:DRIVER_MISMATCH|NOT_READY)|system not yet initialized"
    r"|Driver/library version mismatch|Failed to initialize NVML|communicate with the NVIDIA driver"
    r"|CUDA driver is a stub library|CUDA_ERROR_STUB_LIBRARY|CUDA unknown error"
    r"|no ROCm-capable device|hipErrorNoDevice|hipErrorInvalidDevice(?!Function)|hipErrorInsufficientDriver"
    r"|No OpenCL device|DEVICE_NOT_FOUND|CL_DEVICE_NOT_AVAILABLE|PLATFORM_NOT_FOUND_KHR|CL_INVALID_PLATFORM"
    r"|VK_ERROR_(?:INCOMPATIBLE_DRIVER|INITIALIZATION_FAILED|(?:EXTENSION|FEATURE|LAYER)_NOT_PRESENT)"
    r"|Invalid (?:Metal|Vulkan) device_id|Requested Vulkan device_id",
)
OUT_OF_MEMORY = environment(
    "out-of-memory",
    "the device is out of memory",
    "See what else holds the GPU's memory, or make the workload smaller.",
    r"CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|(?:CUDA|HIP|MPS backend)(?: error)?:? out of memory"
    r"|OutOfMemoryError|(?<!LLVMERROR): out of memory"
    r"|hipErrorOutOfMemory|hipErrorMemoryAllocation|_STATUS_ALLOC_FAILED"
    r"|MEM_OBJECT_ALLOCATION_FAILURE|INVALID_BUFFER_SIZE|VK_ERROR_OUT_OF_(?:DEVICE|POOL)_MEMORY"
    r"|CallbackErrorOutOfMemory|: Insufficient Memory",
)
HOST_EXHAUSTED = environment(
    "host-exhausted",
    "the machine is out of memory, disk or files",
    "Free memory, disk space or file handles, as the message says, or use fewer builders at once.",
    r"No space left on device|Disk quota exceeded|Too many open files|Cannot allocate memory"
    r"|std::bad_alloc|OUT_OF_HOST_MEMORY|: Memory allocation failure|died due to signal 9"
    r"|Killed signal terminated program|can't start new thread|LLVM ERROR: out of memory",
)
# Importing a package may fail harmlessly, and say so in a warning.
INSTALLATION_RULES = (
    environment(
        "toolkit-missing",
        "a compiler or toolkit is not found",
        "Install the toolkit that the message names, and put its `bin` on PATH. For CUDA, also point "
        "CUDA_PATH at it.",
        r"Cannot find (?:CUDA|ROCm) (?:path|headers)|Cannot read CUDA version file|Cannot find libdevice"
        r"|No such file or directory: b?\\?'[\w./+-]{0,200}(?:nvcc|ptxas|hipcc|xcrun|ld\.lld|[cg]\+\+|gcc"
        r"|clang)\\?'|(?:nvcc|ptxas|hipcc|cicc|xcrun)'?: (?:command )?not found|Command 'nvcc' not found"
        r"|'nvcc' is not recognized|Cannot find ptxas|Failed to find C compiler|cannot find ld\.lld"
        r"|could not find bitcode|unable to find utility|Require environment variable TVM_NDK_CC"
        r"|CUDA_HOME environment variable is not set|Can not find the LLVM clang|Cannot find compiler"
        r"|Path to libdevice library not specified|No ROCm runtime found|Cannot find a working triton",
    ),
    environment(
        "tvm-part-missing",
        "this TVM does not have that module",
        "Relay, TE schedules, AutoTVM and Ansor are gone from recent releases, and other modules have moved. "
        "Use the release that the script was written for.",
        r"No module named \\?'tvm\.|cannot import name \\?'\w{1,60}\\?' from \\?'tvm"
        r"|module \\?'tvm[\w.]{0,60}\\?' has no attribute",
    ),
    environment(
        "built-without-target",
        "this build lacks support for the target",
        "Install a build that has it, or rebuild with its USE_ option on in config.cmake. Over RPC, the "
        "remote device's runtime needs it too. TVM's own wheel also says this of CUDA on a machine with no "
        "driver.",
        r"a loader of that name is not registered|Device API [\w']{1,20} is not enabled|is not presented"
        r"|[Tt]arget[. ]?[\w.=-]{1,120} is not enabled|runtime is not linked into this build"
        r"|Please compile with USE_|Please make sure USE_\w{1,20} is ON"
        r"|[Ll]oader for [\w.()]{1,80} is not reg|Cannot find (?:global|remote) function"
        r"|Cannot found remote function|Torch not compiled with|No available targets are compatible"
        r"|in the imported modules or global registry",
    ),
    environment(
        "library-missing",
        "a shared library is missing, or is of another version",
        "Install the library that the message names, or add its folder to the loader's path. A phone or an "
        "emulator may not have it at all. Check that one environment does not mix two builds.",
        r"cannot open shared object file|Cannot open lib|Failed to load dynamic shared library|dlopen failed"
        r"|undefined symbol:|Symbol not found:|DLL load failed|Library not loaded:|Could not find module '"
        r"|' not found \(required by|Cannot find (?:libraries|library|libtvm|the files)"
        r"|libcuda\.so cannot found|failed to open (?:lib)?nvrtc|failed to load builtins"
        r"|NVRTC_ERROR_BUILTIN_OPERATION_FAILURE|JIT_COMPILER_NOT_FOUND|PTX JIT compiler library not found"
        r"|cannot find -l|\) could not be loaded",
    ),
    environment(
        "package-missing",
        "a Python package is missing, or is of another version",
        "Install it in the interpreter that runs the tuner, at a version that this TVM supports.",
        r"ModuleNotFoundError: |ImportError: |No module named|module requires tornado|psutil is required"
        r"|because the `cuda-bindings` package|module 'numpy' has no attribute|was removed in the NumPy 2",
    ),
)
MACHINE_RULES = (
    OUT_OF_MEMORY,
    environment(
        "no-active-driver",
        "Triton finds no GPU in this process",
        "In a compile worker, start the workers with spawn (TORCHINDUCTOR_WORKER_START=spawn) or do without "
        "(TORCHINDUCTOR_COMPILE_THREADS=1). Otherwise check that PyTorch itself sees a GPU.",
        r"0 active drivers|Could not find an active GPU backend",
    ),
    NO_DEVICE,
    environment(
        "hardware-fault",
        "the GPU itself has failed",
        "Check `nvidia-smi -q` and the kernel log for Xid errors, and try another GPU.",
        r"uncorrectable (?:ECC|NVLink) error|ECC_UNCORRECTABLE|NVLINK_UNCORRECTABLE|fallen off the bus",
    ),
    environment(
        "target-incomplete",
        "the target is not set, or lacks the GPU's limits",
        "Run inside `with target:`, and give a target that names the GPU: a tag, `Target.from_device`, or "
        "`arch` with `max_threads_per_block` and `max_shared_memory_per_block`.",
        r"Target context required|The target is missing either|missing attribute `max_"
        r"|is not defined in the target|No CUDA architecture was specified",
    ),
    HOST_EXHAUSTED,
    environment(
        "not-permitted",
        "a file or device may not be used",
        "Check the owner and mode of the path that the message names, and that TMPDIR allows programs.",
        r"\] Permission denied|\] Read-only file system|failed to map segment from shared object",
    ),
    environment(
        "no-main-guard",
        "a worker ran the script again as it started",
        'Put the script\'s work under `if __name__ == "__main__":`.',
        r"An attempt has been made to start a new process",
    ),
)


SESSION_ENDED = Rule(
    "rpc-session-ended",
    "timeout",
    "the RPC session ran out of time",
    "Raise the runner's `timeout`, or the `session_timeout` of the request. If the kernel is quick, read the "
    "server's own output: older servers also send kShutdown when they die.",
    # kShutdown is 1, and was 4 up to TVM 0.6.
    r"RPCSessionTimeoutError|session has expired|Session timeout when running|imeout in RPC session"
    r"|code ?= ?kShutdown|RPCCode::kReturn\)?(?: is false)?:? code=[14](?![1-9]\D)",
    "unknown",
)
CONNECTION_LOST = environment(
    "rpc-connection-lost",
    "the RPC server went away",
    "Triage the server's own output, on the remote device. A kernel that faults can end the server, and so "
    "can a lack of memory or a server of another TVM release.",
    r"Socket [\w:]{1,40} Error:|Channel closes before we get|sock\.(?:Recv|Send)All\(|ConnectionResetError"
    r"|Connection reset by peer|OSError: connection reset|the connection was previously closed",
)
REMOTE_RULES = (
    environment(
        "rpc-unreachable",
        "the RPC device cannot be reached",
        "Check that the tracker or server runs at that address, and that the device is registered under the "
        "runner's key.",
        r"Cannot get remote devices from the tracker|Cannot request \S{1,80} after \d{1,9} retry"
        r"|Failed to connect to (?:the )?(?:server|tracker)|Connect to [\w.:\[\]-]{1,80} failed"
        r"|Cannot connect to tracker|cannot find server that matches key|server already have key"
        r"|is not (?:TVM )?RPC (?:server|Tracker|Proxy)|ConnectionRefusedError|\] Connection refused"
        r"|\] Connection timed out|socket\.timeout: |\] No route to host|cannot obtain address of"
        r"|Unable to find servers with the specific key|RPCConfig\.tracker_\w{1,8} is not provided",
        "For CUDA, `repro doctor --rpc HOST:PORT` tests the connection (add --rpc-key for a tracker).",
    ),
    environment(
        "rpc-port-taken",
        "the RPC server or tracker cannot listen",
        "Stop the one that already holds the port, or give another range of ports.",
        r"cannot bind to any port|Address already in use",
    ),
    environment(
        "rpc-other-release",
        "the RPC server speaks another release's protocol",
        "Build the remote device's runtime from the same commit of TVM as the host.",
        r"Unknown event (?:code )?\d|RPCServerError:|Unknown RPC ?code|kUnknownRPCCode",
    ),
    SESSION_ENDED,
    CONNECTION_LOST,
)
