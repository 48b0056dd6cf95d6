"""Gathering the facts of a report, by running the case and its variants."""

import difflib
import platform
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.devices.cuda.toolchain.options import uses_fast_math
from repro.devices.registry import traits_of
from repro.model.case import Case
from repro.model.cause import IrDump, Traced
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.record import Expectation, Record, release_order
from repro.model.verdict import Symptom, Verdict, is_run_time
from repro.reduce.nearest import difference, nearest_from_provenance
from repro.reduce.pass_search import options_that_help, raising_pass
from repro.reduce.reduction import nearest_passing
from repro.render.diffs import cut_diff
from repro.render.verdicts import source_in_context
from repro.report.facts import PROGRAM, SCRIPT, Report, Tool, TunerRecord, anonymised, digest_of
from repro.report.listing import listing, without_regions
from repro.report.sources import source_files
from repro.report.verifying import without_warnings

_FLAKY_RUNS = 5  # in each cell, for a case that was stored as failing only sometimes
_NEAREST_SECONDS = 60


def observe(harness: Harness, record: Record) -> tuple[Checked, Verdict | None]:
    """Return the run to report and the cross-check's verdict, since a fault may show on only one device."""
    is_flaky = any(expected.rate for expected in record.expect.values())
    checked = harness.confirm(record.case, runs=_FLAKY_RUNS if is_flaky else 1)
    if checked.kernel is None or checked.verdict.stage in ("compile", "init", "load"):
        return checked, None
    verdict, other = cross_check.to_report(checked.verdict, harness.on_second_device(record.case))
    return harness.with_cause(Checked(checked.case, verdict, checked.kernel)), other


def without_needless_regions(harness: Harness, case: Case, checked: Checked) -> Case:
    """Return the case without T.reads and T.writes, if that gives the same kernel and symptom."""
    lean = without_regions(case)
    if lean != case:
        again = harness.check(lean, executor=checked.verdict.executor, cells=[FORK])
        if (again.verdict.symptom, again.kernel) == (checked.verdict.symptom, checked.kernel):
            return lean
    return case


def case_to_print(record: Record, checked: Checked) -> Case:
    """Return the case with its steps written out, unless a dlight rule chose them: its name says more."""
    if record.case.steps and record.case.steps[0].op == "apply_dlight":
        return record.case
    return with_readable_names(checked.case) if "script" in record.provenance else checked.case


def _tuner_record(record: Record) -> TunerRecord | None:
    try:
        return msgspec.convert(record.provenance.get("lowered_from"), TunerRecord | None)
    except msgspec.ValidationError:  # provenance is free-form, and anybody may edit it
        return None


def gather(
    harness: Harness,
    record: Record,
    checked: Checked,
    other: Verdict | None,
    traced: Traced,
    on_gpu: Report | None = None,
) -> Report:
    """Return the report's facts. The verdicts of `on_gpu`, an earlier report, replace those of this run."""
    for_variants = cross_check.for_variants(checked.verdict, other, harness.second_device)
    judged = Checked(checked.case, for_variants, checked.kernel)
    verdict, other = (on_gpu.verdict, on_gpu.second_opinion) if on_gpu else (checked.verdict, other)
    case = case_to_print(record, checked)
    verdicts = [each for each in (verdict, other) if each is not None]
    release = harness.tvm.release if harness.tvm.accepts(case) else None
    listed = record.expectation_for(release) if release else None
    stored = [symptom for row in listed[1].symptoms.values() for symptom in row] if listed else []
    # Stored symptoms stand in for the executor that this machine lacks, unless the fault has changed.
    symptoms = [each.symptom for each in verdicts if each.symptom] + stored * (verdict.symptom in stored)
    releases = {name: _in_words(expected) for name, expected in record.expect.items()}
    affected = {name for name, expected in record.expect.items() if expected.fails}
    if release is not None:
        affected.add(release)
        releases[release] = f"affected ({verdict.fault})"
    always_shows = _gpu_always_shows(verdicts, listed[1] if listed and verdict.symptom in stored else None)
    unseen = on_gpu.unseen if on_gpu else () if always_shows else (SCRIPT, PROGRAM)
    cause, shown = traced.cause, traced.shown
    report = Report(
        case_digest=digest_of(record.case),
        target=replace(case.target, arch=verdict.ran_on["arch"]),
        verdict=_without_warnings(verdict),
        second_opinion=other and _without_warnings(other),
        symptoms=tuple(dict.fromkeys(symptoms)),
        description=record.description,
        fast_math=checked.kernel is None or uses_fast_math(checked.kernel.source),
        excerpt=_excerpt(checked, verdicts),
        step=None if lets_tvm_choose(case) else verdict.step,
        raising_pass=raising_pass(harness, checked),
        passes_with=options_that_help(harness, judged),
        nearest_passing=_nearest(harness, record, judged, case),
        releases=dict(sorted(releases.items(), key=lambda item: release_order(item[0]))),
        affected=tuple(sorted(affected, key=release_order)),
        sanitizer=_sanitizer(symptoms, verdicts),
        platform=f"{platform.system()} {platform.machine()}",
        cause=cause,
        reproducers_sanitize=True,
        lowered_from=_tuner_record(record),
        harm=shown.probe.harm if shown and shown.probe else None,
        sources=source_files(cause) if cause else (),
        ir_diff=cut_diff(shown) if shown else None,
        ir_effect=_effect(shown) if shown else None,
        unseen=unseen,
    )
    return with_marks_of(record, report)


def with_marks_of(record: Record, report: Report) -> Report:
    """Return the report with the record's links to the tracker, which affect no reproducer."""
    return anonymised(replace(report, filed=record.filed, related=record.related))


def _effect(shown: IrDump) -> Literal["changes", "keeps", "raises"]:
    return "raises" if shown.after is None else "keeps" if shown.after == shown.before else "changes"


def _gpu_always_shows(verdicts: list[Verdict], stored: Expectation | None) -> bool:
    """Whether this run or a stored one says that a GPU shows the fault every time.

    compute-sanitizer may help, but no tool sees a race on global memory.
    """
    sightings = [(each.executor, each.symptom) for each in verdicts if each.symptom]
    if stored:
        sightings += [(name, symptom) for name, row in stored.symptoms.items() for symptom in row]
    rules = {symptom.rule for _, symptom in sightings}
    if not is_run_time(verdicts[0].symptom) or "misaligned-access" in rules:
        return True
    is_steady = "global-race" not in rules and not (stored and stored.rate)
    return is_steady and any(traits_of(name).is_hardware for name, _ in sightings)


def _in_words(expected: Expectation) -> str:
    faults = dict.fromkeys(symptom.fault for row in expected.symptoms.values() for symptom in row)
    if faults:
        return f"affected ({', '.join(faults)})"
    return "fixed" if expected.status == "fixed" else "not affected"


def _without_warnings(verdict: Verdict) -> Verdict:
    evidence = verdict.evidence
    return replace(verdict, evidence=replace(evidence, message=without_warnings(evidence.message)))


def _excerpt(checked: Checked, verdicts: list[Verdict]) -> str | None:
    for evidence in (verdict.evidence for verdict in verdicts):
        if checked.kernel is not None and evidence.source_line is not None:
            lines = {evidence.source_line, *(access.line for access in evidence.accesses if access.line)}
            return source_in_context(checked.kernel.source, lines)
    return None


def _nearest(harness: Harness, record: Record, checked: Checked, printed: Case) -> str | None:
    """Describe the nearest passing case, in words and as a diff. A stored one is checked again first."""
    if printed.is_raw or checked.verdict.fault == "init_after_fork":
        return None

    def passes(case: Case) -> bool:
        executor = checked.verdict.executor
        return harness.confirm(case, executor=executor, cells=[FORK], explain=False).verdict.outcome == "pass"

    stored = nearest_from_provenance(record.provenance)
    nearest = stored[0] if stored and not stored[0].is_raw else None
    if nearest is None or not passes(nearest):
        failing = Checked(printed, checked.verdict, checked.kernel)
        nearest = nearest_passing(harness, failing, _NEAREST_SECONDS)
        if nearest is None or not passes(nearest):
            return None
    before, after = (listing(without_regions(case)) for case in (printed, nearest))
    changed = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    return "\n".join([difference(printed, nearest), *("…" if x.startswith("@@") else x for x in changed[1:])])


def _sanitizer(symptoms: list[Symptom], verdicts: list[Verdict]) -> Tool | None:
    """Return the compute-sanitizer tool that shows the fault; None if it traps or is only a wrong value."""
    rules = {symptom.rule for symptom in symptoms}
    accesses = max(len(verdict.evidence.accesses) for verdict in verdicts)
    if "misaligned-access" in rules:
        return None
    if "barrier-divergence" in rules:
        return "synccheck"
    if "shared-race" in rules or (accesses == 2 and "global-race" not in rules):
        return "racecheck"
    return "memcheck" if accesses == 1 or rules & {"out-of-bounds-read", "out-of-bounds-write"} else None
