"""The ranking of all rules, and the groups that decide which messages belong to one error."""

from repro.compilers.diagnosis import RULES
from repro.model.rule import Rule
from repro.triage.rules import log_rules
from repro.triage.rules.backends import BACKEND_RULES, BAD_SHADER, FEATURE_MISSING
from repro.triage.rules.machine import (
    CONNECTION_LOST,
    HOST_EXHAUSTED,
    INSTALLATION_RULES,
    MACHINE_RULES,
    REMOTE_RULES,
    SESSION_ENDED,
)
from repro.triage.rules.toolchain import COMPILE_FAILED, TOOL_CRASH, TOOLCHAIN_RULES

# The earlier wins: a cause comes before what it leads to.
RANKED: tuple[Rule, ...] = (
    FEATURE_MISSING,
    *RULES.values(),
    *INSTALLATION_RULES[:2],
    *MACHINE_RULES,
    *TOOLCHAIN_RULES,
    *BACKEND_RULES,
    *INSTALLATION_RULES[2:],
    *REMOTE_RULES,
    COMPILE_FAILED,
    *log_rules.LOG_RULES,
)
# Further patterns for rules of a live run, as other releases and back ends word the error.
ALSO_WORDED = {
    "unbound-refused": r"Memory verification failed",
    "vector-too-wide": r"Cannot convert type \w{1,60}x\d{1,4} to (?:OpenCL|Metal) type",
    "too-much-shared-memory": r"OutOfResources: shared|exceeds (?:the )?shared memory limit",
}

# One failed build prints any number of these, possibly after the whole of its source.
DIAGNOSTICS = frozenset(
    {rule.name for rule in RANKED if rule.fault == "invalid_source"}
    | {rule.name for rule in (*TOOLCHAIN_RULES, BAD_SHADER)}
    | {"too-much-shared-memory", "ptx-version-too-new", "launch-over-limit"}
)
# What another process sees when a kernel's fault or a crash has ended this one.
SEEN_FROM_OUTSIDE = (log_rules.WORKER_ENDED, CONNECTION_LOST, SESSION_ENDED)
# What a shell or a caller adds after any error.
FOLLOW_UPS = (COMPILE_FAILED, log_rules.ENDED_BADLY)
# TVM quotes whatever a failed compiler printed. A crash or kill in there is the compiler's own.
IN_A_FAILED_BUILD = {log_rules.CRASH: TOOL_CRASH, log_rules.KILLED: HOST_EXHAUSTED}
