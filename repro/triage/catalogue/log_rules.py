"""Rules for what only a tuner's log holds. They are tried after all others."""

from repro.model.rule import Rule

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
    r"Subprocess terminated|Child process \d{0,9} exited unsuccessfully",
    "unknown",
)
CRASH = Rule(
    "crash",
    "compiler_crash",
    "the process crashed",
    "Run again with `python -X faulthandler` to see where it dies, and triage what that prints.",
    r"Segmentation fault|Segfault encountered|encountered a Segfault|Floating point exception"
    r"|by signal (?:11: ?)?SIGSEGV|Fatal signal 11|access violation (?:reading|writing)"
    r"|segmentation fault \(core dumped\)|zsh: segmentation fault|Windows fatal exception"
    r"|died with <Signals\.SIGSEGV",
    "unknown",
)
KILLED = Rule(
    "killed",
    "unknown",
    "the process was killed",
    "Most often the machine or the job ran out of memory or time. Check the system's log or the job's "
    "limits; when tuning, use fewer builders at once.",
    r"DUE TO TIME LIMIT|oom[-_]kill event|Out of memory: Kill|OOMKilled",
    "unknown",
)
ENDED_BADLY = Rule(
    "ended-badly",
    "unknown",
    "a process or command ended badly",
    "The cause is in what it printed before, which this text lacks or no rule knows. Triage all of its "
    "output.",
    r"Aborted \(core dumped\)|Abort trap: 6|returned non-zero exit status|ChildFailedError|BrokenProcessPool"
    r"|terminate called without an active|DiagnosticError: one or more|double free or corruption"
    r"|: invalid pointer|Bus error|Illegal instruction \(core|corrupted size vs|corrupted double-linked"
    r"|stack smashing detected|[Kk]ernel appears to have died|Fatal Python error: Aborted",
    "unknown",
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
    REJECTED,
    BUILD_TIMEOUT,
    RUN_TIMEOUT,
    CRASH,
    KILLED,
    WORKER_ENDED,
    FAILURES_ELSEWHERE,
    ENDED_BADLY,
)

NO_MESSAGE = Rule(
    "no-message",
    "unknown",
    "failed, with no message stored",
    "A database stores 1e10 for a failed build and a failed run alike. The messages are in the work "
    "directory's logs/*task_N_*.log.",
    blame="unknown",
)
BUILDER_DIED = Rule(
    "builder-died",
    "compiler_crash",
    "the build process died",
    "The compiler crashed on this schedule, or was killed for memory. If it is rare, the tuner passes over "
    "it.",
)
INTERRUPTED = Rule(
    "interrupted",
    "unknown",
    "stopped from the keyboard",
    "If it had hung, the last frames say where.",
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
