"""The cpu executor's view of a case on a GPU machine, which lets one stored case serve both."""

from repro.check.harness import Harness
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.verdict import Verdict


def can_ask_cpu(harness: Harness) -> bool:
    from repro.execute.cpu import missing_compiler

    return harness.executor == "gpu" and missing_compiler() is None


def second_opinion(harness: Harness, case: Case) -> Verdict | None:
    if not can_ask_cpu(harness):
        return None
    return harness.confirm(case, executor="cpu", cells=[FORK]).verdict
