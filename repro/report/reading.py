"""Whether a reproducer's output shows the report's fault. Failing for another reason is not reproducing."""

import re
import signal
from collections.abc import Sequence

from repro.compilers.diagnosis import RULES, diagnose
from repro.model.verdict import Fault, Symptom
from repro.report.commands import Ran
from repro.report.facts import CANNOT_TEST, Result

_LINES, _WIDTH = 10, 200
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)
_SANITIZER: tuple[tuple[str, Fault], ...] = (
    (r"is misaligned", "misaligned_address"),
    (r"Invalid (__\w+__ )?(read|write|atomic) of size", "illegal_address"),
    (r"Race reported between|Barrier error detected", "data_race"),
)
# What an overrun or a race goes on to do depends on the memory around it, and on timing.
_CONSEQUENCES: dict[Fault, set[Fault]] = {
    "illegal_address": {"wrong_result", "launch_failure"},
    "data_race": {"wrong_result"},
}
_FRAME = re.compile(r'^  File ".*\n(?:    .*\n)*', re.MULTILINE)
_PYTEST_TOTAL = re.compile(r"^(?:-+ Captured |=+ warnings summary|1 failed\b).*", re.MULTILINE | re.DOTALL)
_WARNING = re.compile(
    r"^(?:(?:.*\): w|W)arning #.*\n(?: .*\n)*|Remark: .*\n|ptxas info .*\n(?: .*\n)*)\n?", re.MULTILINE
)


def without_warnings(log: str) -> str:
    """CUDA's own headers give pages of them before the error."""
    return _WARNING.sub("", log)


def read_result(ran: Ran, symptoms: Sequence[Symptom], asserts: bool = False) -> tuple[Result, str]:
    """The result, and the lines of output that show it. With `asserts`, a failed assertion is the fault."""
    shown = _telling_part(without_warnings(ran.output))
    lines = [line[:_WIDTH].rstrip() for line in shown.splitlines() if line.strip()][:_LINES]
    if ran.status == CANNOT_TEST:
        return "not_run", (ran.output.strip().splitlines() or [ran.ending])[-1][:_WIDTH]
    if ran.status == 0:
        return "not_reproduced", "exit status 0"
    shows_it = (asserts and shown.startswith("AssertionError")) or any(
        _shows(symptom, ran, shown) for symptom in symptoms
    )
    return "reproduced" if shows_it else "other_failure", "\n".join([*lines, f"({ran.ending})"])


def _telling_part(output: str) -> str:
    """From the sanitizer's first finding, or the first exception's message; else all of it."""
    for pattern, _ in _SANITIZER[1:]:
        if found := re.search(rf"^=========.*(?:{pattern})", output, re.MULTILINE):
            return output[found.start() :].partition("=========     Saved host backtrace")[0]
    if "Traceback (most recent call last):\n" in output:
        traceback = output.partition("Traceback (most recent call last):\n")[2]
        return _PYTEST_TOTAL.sub("", _FRAME.sub("", traceback).strip()).strip()
    return output.strip()


def _shows(symptom: Symptom, ran: Ran, text: str) -> bool:
    if ran.status is None:
        return symptom.fault == "timeout"
    if symptom.fault == "compiler_crash":
        return -ran.status in _CRASHES
    if symptom.fault == "missing_thread_binding":
        return "Did you forget to bind" in text or (symptom.rule == "unbound-refused" and "tvm" in text)
    if symptom.rule == "oversized-cache":  # ptxas says only that the memory is too much
        return diagnose(text, symptom.stage).fault == symptom.fault
    if symptom.stage in ("schedule", "lower", "compile"):
        return diagnose(text, symptom.stage).name == symptom.rule
    if symptom.rule == "launch-over-limit" and "cudaErrorInvalidValue" in text:  # as CUDA 13 refuses a grid
        return True
    rule = RULES.match(text)
    seen = next((fault for pattern, fault in _SANITIZER if re.search(pattern, text)), rule and rule.fault)
    if (symptom.rule, seen) == ("ptx-for-newer-arch", "no_binary_for_gpu"):
        return True  # in nvcc's fat binary, the runtime passes over such PTX instead of loading it
    if symptom.rule == "shared-limit-not-raised" and "cudaErrorInvalidValue" in text:
        return True
    return seen == symptom.fault or seen in _CONSEQUENCES.get(symptom.fault, ())
