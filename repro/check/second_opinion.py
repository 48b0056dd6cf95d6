"""The cpu executor's view of a case on a GPU machine, which lets one stored case serve both."""

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.record import Record, symptoms_of
from repro.model.verdict import Verdict, is_run_time

LATENT = "the fault is real in the source, and the cpu executor shows it, but this GPU run did not"


def second_opinion(harness: Harness, case: Case) -> Verdict | None:
    if not harness.has_both_executors:
        return None
    return harness.confirm(case, executor="cpu", cells=[FORK]).verdict


def opinion_on_stored(harness: Harness, record: Record) -> Verdict | None:
    """Asked only of a case that has had a run-time fault, since a large kernel is slow on the CPU."""
    return second_opinion(harness, record.case) if any(map(is_run_time, symptoms_of(record))) else None


def noting_latent_fault(harness: Harness, record: Record, verdict: Verdict) -> Verdict:
    """A GPU can pass a lucky race or a dead load."""
    cpu = opinion_on_stored(harness, record) if verdict.outcome == "pass" else None
    if cpu is None or cpu.outcome != "fault":
        return verdict
    notes = (*verdict.evidence.notes, f"{LATENT}: {cpu.evidence.message}")
    return replace(verdict, evidence=replace(verdict.evidence, notes=notes))
