"""Writing what a case does now into its expectations."""

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.other_gpus import why_not_comparable
from repro.check.replay import as_it_was_stored
from repro.model.checked import Checked
from repro.model.record import Expectation, Record, expectations_of, release_order
from repro.model.retargeting import record_on, why_not_for, with_record_on
from repro.model.verdict import Verdict, is_run_time
from repro.store.lifecycle import with_expectation
from repro.store.recording import expectation_from


def observe_and_mark(harness: Harness, record: Record) -> tuple[Record | None, Verdict]:
    """The record with this release's expectation as it is now; None where this machine cannot tell."""
    if why := why_not_for(record.case, harness.settings.target or record.case.target.kind):
        return None, Verdict("not_checked", reason=why)
    now, verdict = _observe(harness, record_on(record, harness.settings.target))
    return now and with_record_on(record, now), verdict


def _observe(harness: Harness, record: Record) -> tuple[Record | None, Verdict]:
    listed = record.expectation_for(harness.tvm_release)
    sightings = cross_check.sightings_in([listed[1]] if listed else [])
    seconds = cross_check.launch_seconds(harness.device_for(record.case), sightings, harness.settings.timeout)
    case = as_it_was_stored(harness, record.case, listed[1]) if listed else record.case
    checked = harness.confirm(case, explain=False, run_timeout=seconds)
    verdict = checked.verdict
    if listed and (why := why_not_comparable(record, listed[1], verdict)):
        return None, replace(verdict, outcome="not_checked", reason=why)
    run_time = cross_check.sightings_in(expectations_of(record), [verdict])
    verdicts = cross_check.together(verdict, harness.second_opinion(record.case) if run_time else None)
    verdict = cross_check.blind_pass(verdicts, sightings) or verdict
    if verdict.outcome == "pass" and listed and cross_check.up_to_the_maker(verdict, listed[1]):
        return None, replace(
            verdict, outcome="not_checked", reason="it passes, but another driver refused it"
        )
    if verdict.outcome not in ("pass", "fault"):
        return None, verdict
    verdicts[0] = harness.with_cause(Checked(checked.case, verdicts[0], checked.kernel)).verdict
    release = harness.tvm_release
    now = marked(record, release, *verdicts)
    return replace(now, changes=with_expectation(record, release, now.expect[release]).changes), verdict


def marked(record: Record, release: str, verdict: Verdict, *others: Verdict) -> Record:
    """`verdict` passed or faulted on `release`; `others` are its verdicts on other executors."""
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
    """A case keeps the cause, and with it the blame, of the newest listed release on which it fails."""
    failing = [listed for listed, expected in record.expect.items() if expected.fails]
    is_newest = release == max(failing, key=release_order, default=None)
    return (
        replace(record, cause=verdict.cause, blame=verdict.blame) if verdict.cause and is_newest else record
    )
