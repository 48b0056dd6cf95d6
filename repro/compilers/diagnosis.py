"""Looking up the rule for a piece of error text."""

import re

from repro.compilers.normalize import gist
from repro.compilers.tvm.rules import COMPILER_RULES, REPORT_IT
from repro.devices.cuda.rules import CUDA_RULES
from repro.devices.opencl.rules import OPENCL_RULES
from repro.model.rule import Rule
from repro.model.verdict import Fault, Stage

RULES = {rule.name: rule for rule in (*CUDA_RULES, *OPENCL_RULES, *COMPILER_RULES)}
_PATTERNS = [(re.compile(rule.pattern), rule) for rule in RULES.values() if rule.pattern]
_UNLISTED: dict[Stage, Fault] = {
    "schedule": "compiler_error",
    "lower": "compiler_error",
    "compile": "invalid_source",
}


def match(text: str) -> Rule | None:
    """The first listed rule that recognises `text`."""
    return next((rule for pattern, rule in _PATTERNS if pattern.search(text)), None)


def diagnose(text: str, stage: Stage) -> Rule:
    """A listed rule, or else one named after the gist of the message, so that new errors group too."""
    return match(text) or rule_named(gist(text), _UNLISTED.get(stage, "unknown"))


def rule_named(name: str, fault: Fault) -> Rule:
    """The rule behind a stored symptom."""
    if name in RULES:
        return RULES[name]
    if fault == "unknown":
        return Rule(name, fault, name, "No rule knows this error; read the message.", blame="unknown")
    return Rule(name, fault, name, "", command=REPORT_IT)
