"""Running stored cases again, to bring their expectations and causes up to date."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.replay import as_it_was_stored, why_not_comparable
from repro.model.casefile import name_of
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.record import Expectation, Record, expectations_of, release_order, symptoms_of
from repro.model.retargeting import record_on, why_not_for, with_record_on
from repro.model.verdict import Verdict, is_run_time
from repro.store.dedup import Key, known_as, lacks_cause, still_fails
from repro.store.lifecycle import with_expectation
from repro.store.recording import expectation_from, record_for


def observe_and_mark(harness: Harness, record: Record) -> tuple[Record | None, Verdict]:
    """Run the case, and return its record with this release's expectation updated, and the verdict.

    The record is None if this machine cannot tell.
    """
    if why := why_not_for(record.case, harness.settings.target or record.case.target.kind):
        return None, Verdict("not_checked", reason=why)
    now, verdict = _observe(harness, record_on(record, harness.settings.target))
    return now and with_record_on(record, now), verdict


def _observe(harness: Harness, record: Record) -> tuple[Record | None, Verdict]:
    listed = record.expectation_for(harness.tvm.release)
    sightings = cross_check.sightings_in([listed[1]] if listed else [])
    seconds = cross_check.launch_seconds(harness.device_for(record.case), sightings, harness.settings.timeout)
    case = as_it_was_stored(harness, record.case, listed[1]) if listed else record.case
    checked = harness.confirm(case, explain=False, run_timeout=seconds)
    verdict = checked.verdict
    if listed and (why := why_not_comparable(record, listed[1], verdict)):
        return None, replace(verdict, outcome="not_checked", reason=why)
    run_time = cross_check.sightings_in(expectations_of(record), [verdict])
    verdicts = cross_check.together(verdict, harness.on_second_device(record.case) if run_time else None)
    verdict = cross_check.inconclusive_pass(verdicts, sightings) or verdict
    if verdict.outcome == "pass" and listed and cross_check.up_to_the_maker(verdict, listed[1]):
        return None, replace(
            verdict, outcome="not_checked", reason="it passes, but another driver refused it"
        )
    if verdict.outcome not in ("pass", "fault"):
        return None, verdict
    verdicts[0] = harness.with_cause(Checked(checked.case, verdicts[0], checked.kernel)).verdict
    release = harness.tvm.release
    now = marked(record, release, *verdicts)
    return replace(now, changes=with_expectation(record, release, now.expect[release]).changes), verdict


def marked(record: Record, release: str, verdict: Verdict, *others: Verdict) -> Record:
    """Return the record with `verdict`, a pass or a fault, and `others` from other executors on `release`."""
    verdict, *rest = cross_check.together(verdict, *others)
    now = expectation_from(record.case.cell, verdict, *rest)
    before = record.expect.get(release)
    if now.fails and before is not None and is_run_time(verdict.symptom):
        # What was seen on an executor that this machine lacks still holds.
        kept = {name: row for name, row in before.symptoms.items() if all(map(is_run_time, row))}
        rate = now.rate or (before.rate if kept.keys() - now.symptoms.keys() else None)
        now = replace(now, symptoms=kept | now.symptoms, rate=rate)
    elif not now.fails:
        earlier = (
            e for listed, e in record.expect.items() if release_order(listed) <= release_order(release)
        )
        now = Expectation("fixed" if any(e.status in ("open", "fixed") for e in earlier) else "passes")
    record = replace(
        record,
        expect=with_expectation(record, release, now).expect,
        signature=record.signature or verdict.signature,
        blame=record.blame or verdict.blame,
    )
    return with_cause_on(record, release, verdict)


def with_cause_on(record: Record, release: str, verdict: Verdict) -> Record:
    """Take the cause and blame from `verdict` if `release` is the newest on which the case fails."""
    failing = [listed for listed, expected in record.expect.items() if expected.fails]
    is_newest = release == max(failing, key=release_order, default=None)
    if not (verdict.cause and is_newest):
        return record
    trigger = record.trigger if verdict.cause == record.cause else None
    return replace(record, cause=verdict.cause, blame=verdict.blame, trigger=trigger)


_PASSES_FOR_A_FIX = 12  # TVM can lower one case differently each time


def may_change(record: Record, release: str) -> bool:
    """Whether a recheck can show a fix or a return, which it cannot for a raw kernel or a flaky fault."""
    listed = record.expectation_for(release)
    is_a_defect = listed is not None and listed[1].status in ("open", "fixed") and listed[1].rate is None
    return is_a_defect and not record.case.is_raw


def recheck(harness: Harness, record: Record) -> Record | None:
    """Return the record as `repro mark` would write it if the case was fixed or has returned, else None.

    A case that does as expected costs one run in a warm worker. A change is confirmed in new processes.
    """
    try:
        if _is_as_expected(harness, record):
            return None
        now, _ = observe_and_mark(harness, record)
    except (CaseError, InputError):  # its own test says what is wrong with it
        return None
    return now if now is not None and now.changes != record.changes else None


def _is_as_expected(harness: Harness, record: Record) -> bool:
    listed = record.expectation_for(harness.tvm.release)
    assert listed is not None
    # Prefer the second device if it has shown the fault, to spare the hardware a trap or a hang.
    second, seen = harness.second_device, expectations_of(record)
    device = second if second and any(each.symptoms.get(second.name) for each in seen) else harness.device
    case = as_it_was_stored(harness, record.case, listed[1])

    def passes() -> bool:
        verdict = harness.check(case, executor=device.name, cells=[FORK]).verdict
        return verdict.outcome == "pass" and not cross_check.inconclusive_pass([verdict], sightings)

    sightings = cross_check.sightings_in([listed[1]])
    return not all(passes() for _ in range(_PASSES_FOR_A_FIX)) if listed[1].fails else passes()


def with_causes(harness: Harness, records: Mapping[Key, Record]) -> dict[Key, Record]:
    """Return the records with a traced cause for each open defect that lacks one, or its evidence.

    No file changes. A case that now fails in another way gets none, or the regression that changed it would
    count as known.
    """

    def traced(record: Record) -> Record:
        if not lacks_cause(record) or not still_fails(record, harness.tvm.release):
            return record
        device = harness.second_device or harness.device  # it sees faults that hardware may hide
        try:
            verdict = harness.with_cause(
                harness.check(record.case, executor=device.name, cells=[FORK])
            ).verdict
        except (CaseError, InputError):
            return record
        if not _fails_as_recorded(record, verdict) or record.cause not in (None, verdict.cause):
            return record
        return replace(record, cause=verdict.cause, blame=verdict.blame or record.blame)

    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        return dict(zip(records, threads.map(traced, records.values()), strict=True))


def known_name(harness: Harness, checked: Checked, stored: Mapping[Path, Record]) -> str | None:
    """Return the name of the stored case with the same defect as a traced failure, if there is one."""
    if checked.verdict.outcome != "fault" or not stored:
        return None
    release = harness.tvm.release
    found = record_for(checked, release, {})
    # Tracing a case whose file has another kind of damage could not make it match.
    damage = found.cause and found.cause.damage
    candidates = {path: it for path, it in stored.items() if not it.cause or it.cause.damage == damage}
    path = known_as(found, {**stored, **with_causes(harness, candidates)}, release)
    return name_of(path) if path else None


def _fails_as_recorded(record: Record, verdict: Verdict) -> bool:
    """Whether the symptom is a recorded one. On a new executor, any run-time fault matches another."""
    recorded = symptoms_of(record)
    if verdict.symptom in recorded:
        return True
    has_shown_it = any(
        row and executor == verdict.executor
        for expected in expectations_of(record)
        for executor, row in expected.symptoms.items()
    )
    return not has_shown_it and is_run_time(verdict.symptom) and any(map(is_run_time, recorded))
