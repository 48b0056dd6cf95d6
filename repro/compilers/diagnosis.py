"""Finding the diagnosis rule for an error message, among those of every device and compiler."""

import re

from repro.compilers.tvm.rules import COMPILER_RULES
from repro.devices.rules import DEVICE_RULES
from repro.model.rule import REPORT_IT, Rule, RuleTable
from repro.model.verdict import Fault, Stage

RULES = RuleTable(*DEVICE_RULES.values(), *COMPILER_RULES)
_UNLISTED: dict[Stage, Fault] = {
    "schedule": "compiler_error",
    "lower": "compiler_error",
    "compile": "invalid_source",
}


def diagnose(text: str, stage: Stage) -> Rule:
    """Return the first rule that matches, or else one that is named after the normalized message."""
    return RULES.match(text) or rule_named(normalize(text), _UNLISTED.get(stage, "unknown"))


def rule_named(name: str, fault: Fault) -> Rule:
    """Return the rule behind a stored symptom, making one up for a name that is not listed."""
    if name in RULES:
        return RULES[name]
    if fault == "unknown":
        return Rule(name, fault, name, "No rule knows this error; read the message.", blame="unknown")
    return Rule(name, fault, name, "", command=REPORT_IT)


_LENGTH = 90
_CHECK = re.compile(r"Check failed: *(.*)")
_NVRTC = re.compile(r"\(\d+\): (?:catastrophic )?error(?: #\S+)?: (.*)")
_OPERATOR = re.compile(r'\b(?:ir\.)?Op\([^\n]*?name="([\w.]+)".*')
_EXCEPTION = re.compile(r"^(?:[\w.]*(?:Error|Exception)\w*: *)+")
_VARYING = (
    (re.compile(r"\([^()]* vs\. [^()]*\)"), ""),  # the values that a check compared
    (re.compile(r'"[^"]*"|`[^`]*`|\'[^\' ]*\'|\[[^\]]*\]'), "_"),
    (
        re.compile(
            r"(?i)\b(buffer|variables?|var|block|loop) (?!is\b|has\b|must\b|with\b)\(?[\w.]*[_\d][\w.]*\)?"
        ),
        r"\1 _",
    ),
    (re.compile(r"\b(?:u?int|b?float)\d+(?:x\d+)?\b"), "TYPE"),
    (re.compile(r"\b0x[0-9a-f]+\b|-?\b\d+\b"), "N"),
    (re.compile(r"\s+"), " "),
)


def normalize(message: str) -> str:
    """Reduce an error message to one line with no addresses, numbers, types or buffer names."""
    if check := _CHECK.search(message):
        line = f"check failed: {_condition(check[1])}"
    elif error := _NVRTC.search(message):
        line = error[1]
    else:
        line = _EXCEPTION.sub("", message.strip()).partition("\n")[0] or message.strip()
    line = _OPERATOR.sub(r"\1", line[:2000])
    for pattern, replacement in _VARYING:
        line = pattern.sub(replacement, line)
    return line.strip(" :.")[:_LENGTH].rstrip() or "no message"


def _condition(text: str) -> str:
    """Return the C++ condition of a failed check. The explanation after it varies from case to case."""
    condition = re.split(r" is false\b| ?: |:$", text, maxsplit=1)[0].strip()
    return condition[1:-1] if " is false" in text and condition[:1] + condition[-1:] == "()" else condition
