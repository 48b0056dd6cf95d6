"""Whether one build of TVM has the defect of a stored case, for `git bisect run`."""

from typing import Literal

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.replay import cross_check_stored
from repro.model.checked import Checked
from repro.model.record import Record, expectations_of, symptoms_of
from repro.model.verdict import Verdict
from repro.store.dedup import defect_of, same_defect
from repro.store.recording import record_for

BisectMark = Literal["good", "bad", "skip"]


def bisect_mark(harness: Harness, record: Record, checked: Checked) -> tuple[BisectMark, str]:
    """Return the build's mark and the reason. For a case with no recorded defect, any failure is bad."""
    second = cross_check_stored(harness, record) if checked.verdict.outcome in ("pass", "fault") else None
    verdicts = cross_check.together(checked.verdict, second)
    sightings = cross_check.sightings_in(expectations_of(record))
    verdict = cross_check.inconclusive_pass(verdicts, sightings) or verdicts[0]
    if verdict.outcome == "pass":
        return "good", "it passes"
    if verdict.outcome == "not_checked" or verdict.blame == "environment" != record.blame:
        return "skip", verdict.reason or "the fault is the environment's"
    if not symptoms_of(record):
        return "bad", "it fails, and the case is expected to pass"
    for each in verdicts:
        if each.outcome == "fault" and _is_its_defect(harness, record, checked, each):
            return "bad", "it has the case's defect"
    return "skip", "it fails in another way, which could hide the case's defect"


def _is_its_defect(harness: Harness, record: Record, checked: Checked, verdict: Verdict) -> bool:
    traced = harness.with_cause(Checked(checked.case, verdict, checked.kernel))
    if defect_of(record) and defect_of(traced.verdict):
        return same_defect(record, record_for(traced, harness.tvm.release, {}))
    return verdict.symptom in symptoms_of(record)
