"""Causes for stored cases that were written without one."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.casefile import name_of
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.record import Record, expectations_of, symptoms_of
from repro.model.verdict import Verdict, is_run_time
from repro.store.dedup import Key, known_as, lacks_cause, still_fails
from repro.store.recording import record_for


def with_causes(harness: Harness, records: Mapping[Key, Record]) -> dict[Key, Record]:
    """Each open bug that lacks a cause is run and traced. No file changes: `repro mark` writes causes.

    One that now fails in another way gets none, or it would excuse the regression that changed it.
    """

    def traced(record: Record) -> Record:
        if not lacks_cause(record) or not still_fails(record, harness.tvm_release):
            return record
        device = harness.second_device or harness.device  # it shows what hardware may be lucky with
        try:
            verdict = harness.with_cause(
                harness.check(record.case, executor=device.name, cells=[FORK])
            ).verdict
        except (CaseError, InputError):
            return record
        if not _fails_as_recorded(record, verdict):
            return record
        return replace(record, cause=verdict.cause, blame=verdict.blame or record.blame)

    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        return dict(zip(records, threads.map(traced, records.values()), strict=True))


def stored_twin(harness: Harness, checked: Checked, stored: Mapping[Path, Record]) -> str | None:
    """The name of the stored case that is the same defect as a fault which has been traced."""
    if checked.verdict.outcome != "fault" or not stored:
        return None
    release = harness.tvm_release
    path = known_as(record_for(checked, release, {}), with_causes(harness, stored), release)
    return name_of(path) if path else None


def _fails_as_recorded(record: Record, verdict: Verdict) -> bool:
    """An executor that has never shown it may show a run-time fault in its own way."""
    recorded = symptoms_of(record)
    if verdict.symptom in recorded:
        return True
    has_shown_it = any(
        row and executor == verdict.executor
        for expected in expectations_of(record)
        for executor, row in expected.symptoms.items()
    )
    return not has_shown_it and is_run_time(verdict.symptom) and any(map(is_run_time, recorded))
