"""When two records are the same fault."""

from repro.diagnose.signature import signature, telling_features
from repro.model.record import Record, symptoms_of
from repro.model.verdict import ExecutorName, Fault, is_run_time


def signatures_of(record: Record) -> set[str]:
    """Its own, and the one that it has on each other executor and release."""
    return {signature(symptom, record.case) for symptom in symptoms_of(record)} | {record.signature or ""} - {
        ""
    }


def fault_of(record: Record) -> Fault | None:
    """That of the symptom which it is signed by, or else of any that it lists."""
    symptoms = symptoms_of(record)
    signing = [symptom for symptom in symptoms if signature(symptom, record.case) == record.signature]
    return min((symptom.fault for symptom in signing or symptoms), default=None)


def still_fails(record: Record, release: str) -> bool:
    """A fixed case explains nothing: the same signature is then a regression, or another way in."""
    listed = record.expectation_for(release)
    return listed[1].fails if listed else bool(symptoms_of(record))


def same_fault(one: Record, other: Record) -> bool:
    if signatures_of(one) & signatures_of(other):
        return True
    # A race on a laptop may be a wrong result on a GPU runner.
    return (
        not _executors(one) & _executors(other)
        and all(
            record.case.kernel is None and any(map(is_run_time, symptoms_of(record)))
            for record in (one, other)
        )
        and telling_features(one.case.steps) == telling_features(other.case.steps)
    )


def _executors(record: Record) -> set[ExecutorName]:
    return {executor for expected in record.expect.values() for executor in expected.symptoms}
