"""Rules for what only a tuner's log holds. They are tried after the diagnosis table."""

from repro.diagnose.compiler_rules import REPORT_IT
from repro.diagnose.rule import Rule

_SEE_THE_MESSAGE = "Tune again with debug logging, which prints the message that a record leaves out."

REJECTED = Rule(
    "config-rejected",
    "resource_limit",
    "config rejected before it was built",
    "Nothing to fix: the template or the GPU verifier turns away configs that are over a limit. If all are "
    "turned away, check the target's limits on threads and shared memory.",
    r"Skipped because of invalid gpu kernel|InstantiationError\(",
    "schedule",
)
BUILD_TIMEOUT = Rule(
    "build-timeout",
    "timeout",
    "the build timed out",
    "Harmless if rare: heavy unrolling compiles slowly. Otherwise raise the builder's timeout.",
    r"Builder: Timeout|BuildTimeoutError",
    "unknown",
)
RUN_TIMEOUT = Rule(
    "run-timeout",
    "timeout",
    "the run timed out",
    "Harmless if rare: some schedules are very slow. If most trials time out, raise the runner's timeout and "
    "check that the device is free and reachable.",
    r"Runner: Timeout|RunTimeoutError",
    "unknown",
)
WORKER_ENDED = Rule(
    "worker-ended",
    "unknown",
    "the worker process ended",
    "The process died with no message, as it does when CUDA fails inside a destructor.",
    r"Subprocess terminated|Child process \d+ exited unsuccessfully",
    "unknown",
)
CRASH = Rule(
    "crash",
    "compiler_crash",
    "the process died on a signal",
    "If the backtrace is in TVM's passes this is the compiler's bug. `repro run` on the script says in which "
    "stage it dies.",
    r"Segmentation fault|Segfault encountered|encountered a Segfault|Floating point exception",
    "unknown",
)
BAD_SOURCE = Rule(
    "source-does-not-compile",
    "invalid_source",
    "the generated CUDA does not compile",
    REPORT_IT,
    r"\.cu\(\d+\): (?:catastrophic )?error|default_program\(\d+\): error|NVRTC_ERROR_COMPILATION"
    r"|detected in the compilation of",
)
FAILURES_ELSEWHERE = Rule(
    "failures-elsewhere",
    "unknown",
    "trials failed, and this text does not show them",
    "Triage the file that does: the tvm_tuning_errors_*.log that AutoTVM names, the record file of AutoTVM "
    "or Ansor, or the logs/ folder of MetaSchedule's work directory.",
    r"Could not find any valid schedule|Too many errors happen|Build errors: [1-9]",
    "unknown",
)
LOG_RULES = (
    Rule(
        "arch-unknown-to-toolkit",
        "no_binary_for_gpu",
        "the toolkit cannot build for this architecture",
        "Install a CUDA toolkit that knows the device, or set the target's `arch` to one that it knows.",
        r"Unsupported gpu architecture|is not defined for option '?gpu-(?:architecture|name)"
        r"|invalid value for --gpu-architecture",
        "environment",
    ),
    Rule(
        "out-of-memory",
        "unknown",
        "the device is out of memory",
        "See what else holds the GPU's memory, or make the workload smaller.",
        r"CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|CUDA(?: error)?:? out of memory"
        r"|OutOfMemoryError|: out of memory",
        "environment",
    ),
    Rule(
        "no-device",
        "unknown",
        "no usable CUDA device",
        "Check `nvidia-smi`, CUDA_VISIBLE_DEVICES, and that TVM was built with CUDA for this driver.",
        r"no CUDA-capable device|CUDA_ERROR_NO_DEVICE|driver version is insufficient|invalid device ordinal"
        r"|busy or unavailable|a loader of that name is not registered"
        r"|Device API (?:cuda|gpu) is not enabled",
        "environment",
    ),
    Rule(
        "rpc-unreachable",
        "unknown",
        "the RPC device cannot be reached",
        "Check that the tracker runs, and that the device is registered under the runner's key.",
        r"Cannot get remote devices from the tracker|Cannot request \S{1,80} after \d+ retry"
        r"|Failed to connect to (?:the )?(?:server|tracker)",
        "environment",
    ),
    REJECTED,
    BAD_SOURCE,
    BUILD_TIMEOUT,
    RUN_TIMEOUT,
    CRASH,
    WORKER_ENDED,
    FAILURES_ELSEWHERE,
)

NO_MESSAGE = Rule(
    "no-message",
    "unknown",
    "failed, with no message stored",
    "A database stores 1e10 for a failed build and a failed run alike. The messages are in the work "
    "directory's logs/*task_N_*.log.",
    blame="unknown",
)
CUT_OFF = Rule("cut-off", "unknown", "failed, and the message is cut off", "Triage the whole log.")
NOTHING_RAN = Rule("nothing-ran", "unknown", "no trial of the task succeeded", _SEE_THE_MESSAGE)
BUILD_FAILED = Rule("build-failed", "compiler_error", "the build failed", _SEE_THE_MESSAGE, blame="unknown")
RUN_FAILED = Rule("run-failed", "unknown", "failed on the device", _SEE_THE_MESSAGE, blame="unknown")
# AutoTVM's and Ansor's error_no.
BY_ERROR_NUMBER = {
    1: REJECTED,
    2: BUILD_FAILED,
    3: Rule("load-failed", "unknown", "the module could not be loaded", _SEE_THE_MESSAGE, blame="unknown"),
    4: RUN_FAILED,
    5: Rule("wrong-answer", "wrong_result", "wrong result", "Do not use this config."),
    6: BUILD_TIMEOUT,
    7: RUN_TIMEOUT,
}
OTHER_ERROR_NUMBER = Rule("unknown-error", "unknown", "failed for an unknown reason", _SEE_THE_MESSAGE)
STEPS_NOT_APPLIED = Rule(
    "steps-not-applied",
    "compiler_error",
    "the steps could not be applied",
    _SEE_THE_MESSAGE,
    blame="schedule",
)
