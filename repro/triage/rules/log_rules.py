"""Rules for failed trials and dead processes, which only logs show. They rank after all others."""

from repro.model.rule import Rule

_SEE_THE_MESSAGE = "Tune again with debug logging, which prints the message that a record leaves out."

REJECTED = Rule(
    "config-rejected",
    "resource_limit",
    "config rejected before it was built",
    "Nothing to fix: the template or the GPU verifier rejects configs that are over a limit. If it rejects "
    "all, check the target's limits on threads and shared memory.",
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
    "Look for an earlier CUDA error: one raised in a destructor ends a worker silently.",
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
    "a process or command exited abnormally",
    "Triage all of its output. The cause was printed earlier, and is missing here or not recognised.",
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
    "Triage the file that shows them: the tvm_tuning_errors_*.log that AutoTVM names, the record file of "
    "AutoTVM or Ansor, or the logs/ folder of MetaSchedule's work directory.",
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
    "the trial failed, and the database does not say why",
    "Triage the whole work directory: the messages are in its logs/*task_N_*.log. A database stores only a "
    "time of 1e10, for a failed build and a failed run alike.",
    blame="unknown",
)
BUILDER_DIED = Rule(
    "builder-died",
    "compiler_crash",
    "the build process died",
    "The compiler crashed on this schedule, or was killed for memory. Harmless if rare: the tuner skips it.",
)
INTERRUPTED = Rule(
    "interrupted",
    "unknown",
    "stopped from the keyboard",
    "If it had hung, the traceback's last frames say where.",
    blame="unknown",
)
CUT_OFF = Rule("cut-off", "unknown", "an error whose message is cut off", "Triage the whole log.")
NOTHING_RAN = Rule("nothing-ran", "unknown", "no trial of the task succeeded", _SEE_THE_MESSAGE)
BUILD_FAILED = Rule("build-failed", "compiler_error", "the build failed", _SEE_THE_MESSAGE, blame="unknown")
RUN_FAILED = Rule("run-failed", "unknown", "the run failed", _SEE_THE_MESSAGE, blame="unknown")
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
OTHER_ERROR_NUMBER = Rule("unknown-error", "unknown", "the trial failed", _SEE_THE_MESSAGE)
STEPS_NOT_APPLIED = Rule(
    "steps-not-applied",
    "compiler_error",
    "the steps could not be applied",
    _SEE_THE_MESSAGE,
    blame="schedule",
)
