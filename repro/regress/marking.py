"""Writing what a case does now into its expectations."""

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.check.second_opinion import second_opinion
from repro.model.record import Expectation, Record, release_order, symptoms_of
from repro.model.verdict import Verdict, is_run_time
from repro.store.recording import expectation_from


def observe_and_mark(harness: Harness, record: Record) -> tuple[Record | None, Verdict]:
    """No record where this machine cannot tell what the case does."""
    verdict = harness.confirm(record.case, explain=False).verdict
    run_time = is_run_time(verdict.symptom) or any(map(is_run_time, symptoms_of(record)))
    cpu = second_opinion(harness, record.case) if run_time else None
    verdicts = [verdict, *([cpu] if cpu and cpu.outcome != "not_checked" else [])]
    listed = record.expectation_for(harness.tvm_release)
    showed_it = (
        {name for name, row in listed[1].symptoms.items() if any(map(is_run_time, row))} if listed else set()
    )
    if showed_it and all(each.outcome == "pass" and each.executor not in showed_it for each in verdicts):
        reason = (
            f"only the {min(showed_it)} executor has shown this fault, so only it can say that it is gone"
        )
        verdict = replace(verdict, outcome="not_checked", reason=reason)
    if verdict.outcome not in ("pass", "fault"):
        return None, verdict
    return marked(record, harness.tvm_release, *verdicts), verdict


def marked(record: Record, release: str, verdict: Verdict, *others: Verdict) -> Record:
    """`verdict` passed or faulted on `release`; `others` are its verdicts on other executors."""
    verdict, *rest = sorted((verdict, *others), key=lambda each: each.outcome != "fault")
    now = expectation_from(record.case.cell, verdict, *rest)
    before = record.expect.get(release)
    if now.fails and before is not None and is_run_time(verdict.symptom):
        # What was seen on an executor that this machine lacks still holds.
        kept = {name: row for name, row in before.symptoms.items() if all(map(is_run_time, row))}
        now = replace(now, symptoms=kept | now.symptoms)
    elif not now.fails:
        earlier = (
            e for listed, e in record.expect.items() if release_order(listed) <= release_order(release)
        )
        now = Expectation("fixed" if any(e.status in ("open", "fixed") for e in earlier) else "passes")
    expect = dict(sorted((record.expect | {release: now}).items(), key=lambda item: release_order(item[0])))
    return replace(
        record,
        expect=expect,
        signature=record.signature or verdict.signature,
        blame=record.blame or verdict.blame,
    )
