"""Diagnosis rules, which recognise an error message and give its fault, title and remedy."""

import re
from dataclasses import dataclass

from repro.model.cause import Blame
from repro.model.verdict import Fault


@dataclass(frozen=True)
class Rule:
    name: str  # stored in case files, so it never changes
    fault: Fault
    title: str
    remedy: str  # what to change, in words that need no command of ours
    # None where only an executor names the rule. Bound each wildcard: triage searches a log as one word.
    pattern: str | None = None
    blame: Blame | None = None  # None: the compiler's if the schedule is sound, else the schedule's
    # The text does not tell one defect from another, so the signature names the primitives.
    signed_by_primitives: bool = False
    command: str = ""  # a sentence with the command of ours to run next, for a reader whose TVM can run it

    @property
    def advice(self) -> str:
        """The remedy and the command together, for a fault that was found in a live run."""
        return f"{self.remedy} {self.command}".strip()


REPORT_IT = (
    "Unless the schedule is invalid, this is a bug in TVM: `repro report` writes a reproducer to file."
)


class RuleTable(dict[str, Rule]):
    """Rules by name, in the order in which they are tried."""

    def __init__(self, *rules: Rule) -> None:
        super().__init__((rule.name, rule) for rule in rules)
        self._patterns = [(re.compile(rule.pattern), rule) for rule in rules if rule.pattern]

    def match(self, text: str) -> Rule | None:
        """Return the first rule that recognises `text`."""
        return next((rule for pattern, rule in self._patterns if pattern.search(text)), None)
