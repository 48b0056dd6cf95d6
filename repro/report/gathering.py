"""Gathering the facts of a report, by running the case and its variants."""

import dataclasses
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.check.judge import with_trace
from repro.compilers.tvm.edits.candidate import lets_tvm_choose
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.devices.cuda.toolchain.options import uses_fast_math
from repro.devices.registry import traits_of
from repro.model.case import Case
from repro.model.cause import IrDump, Traced
from repro.model.cell import ALL_CELLS, FORK
from repro.model.checked import Checked
from repro.model.features import distinguishing_features
from repro.model.reach import reach_of, reach_shown_by, widest_case
from repro.model.record import Expectation, Record, release_order, symptoms_of
from repro.model.verdict import ExecutorName, Symptom, Verdict, is_run_time
from repro.model.workloads import Graph
from repro.reduce.nearest import difference
from repro.reduce.pass_search import options_that_help, raising_pass
from repro.render.diffs import cut_diff
from repro.render.verdicts import headline
from repro.report.facts import DIFF_LINES, PROGRAM, SCRIPT, Report, Tool, TunerRecord, anonymised, digest_of
from repro.report.listing import without_regions
from repro.report.remedies import workaround_for
from repro.report.sources import source_files
from repro.report.verifying import without_warnings
from repro.report.wording import effect_of, road_of
from repro.store.dedup import same_defect, title_of
from repro.store.recording import record_for

_FLAKY_RUNS = 5  # in each cell, for a case that was stored as failing only sometimes
_LINE_WIDTH = 160


@dataclass(frozen=True)
class Observed:
    """A case that was run for a report, with its trace."""

    printed: Case  # as the script has it
    checked: Checked
    other: Verdict | None = None  # the cross-check's, since a fault may show on only one device
    traced: Traced = dataclasses.field(default_factory=Traced)


def observe(harness: Harness, record: Record) -> Observed:
    """Run the record's own case in new processes, and trace its fault.

    It goes through the whole matrix only if it is new, selects a cell, or was stored as flaky.
    """
    is_flaky = any(expected.rate for expected in record.expect.values())
    cells = ALL_CELLS if is_flaky or record.case.cell or not symptoms_of(record) else [FORK]
    runs, executor = _FLAKY_RUNS if is_flaky else 1, _executor_for(harness, record, record.case)
    sightings = cross_check.sightings_in(record.expect.values())
    hangs = any(symptom.fault == "timeout" for _, symptom in sightings)
    device = harness.device_for(record.case, executor)
    seconds = cross_check.launch_seconds(device, sightings, harness.settings.timeout) if hangs else None
    checked = harness.confirm(
        record.case, executor=executor, cells=cells, runs=runs, explain=False, run_timeout=seconds
    )
    return _explained(
        harness, _case_to_print(record, checked), checked, isinstance(record.case.workload, Graph)
    )


def observe_road(
    harness: Harness, record: Record, own: Observed, duplicates: Sequence[Record]
) -> Observed | str:
    """Return the run that the report shows: that of the case by which most users meet the defect.

    If that case fails with neither the defect nor one of its `duplicates`, return why it is not shown.
    """
    case = widest_case(record)
    if case == record.case or reach_shown_by(case) == "manual":
        return own
    checked = harness.confirm(
        case, executor=_executor_for(harness, record, case), cells=[FORK], explain=False
    )
    road = _explained(harness, case, checked, is_a_layer=True)
    verdict, known = road.checked.verdict, own.checked.verdict
    if verdict.outcome != "fault":
        return headline(verdict)
    if verdict.cause:
        found = record_for(road.checked, harness.tvm.release, {})
        cases = record, replace(record, cause=known.cause), *duplicates
        is_same = any(same_defect(ours, found) for ours in cases)
    else:
        is_same = verdict.symptom == known.symptom or all(map(is_run_time, (verdict.symptom, known.symptom)))
    return road if is_same else f"it fails with another defect, {title_of(verdict)}"


def _executor_for(harness: Harness, record: Record, case: Case) -> ExecutorName | None:
    """Return the second device if the kernel has to run, and is built for another GPU than this machine's."""
    arch, second = case.target.arch, harness.second_device
    has_to_run = any(symptom.stage in ("launch", "compare") for symptom in symptoms_of(record))
    is_foreign = arch not in ("native", "newer") and not cross_check.loads(harness.device, arch)
    return second.name if second and has_to_run and is_foreign else None


def _explained(harness: Harness, printed: Case, checked: Checked, is_a_layer: bool) -> Observed:
    verdict, other = checked.verdict, None
    asks_second = not is_a_layer or verdict.outcome != "fault"  # a real layer takes long on the host
    asks_second &= not traits_of(verdict.executor).sees_the_source
    if asks_second and checked.kernel is not None and verdict.stage not in ("compile", "init", "load"):
        second = harness.on_second_device(printed)
        verdict = cross_check.doubting_the_toolchain(verdict, lambda: second)
        verdict, other = cross_check.to_report(verdict, second)
    checked = dataclasses.replace(checked, verdict=verdict)
    if verdict.outcome != "fault":
        return Observed(printed, checked, other)
    traced = harness.trace(checked, show=True)
    checked = dataclasses.replace(checked, verdict=with_trace(verdict, traced))
    return Observed(_without_needless_regions(harness, printed, checked), checked, other, traced)


def _without_needless_regions(harness: Harness, case: Case, checked: Checked) -> Case:
    """Return the case without T.reads and T.writes, if that gives the same kernel and symptom."""
    lean = without_regions(case)
    if lean != case:
        again = harness.check(lean, executor=checked.verdict.executor, cells=[FORK])
        if (again.verdict.symptom, again.kernel) == (checked.verdict.symptom, checked.kernel):
            return lean
    return case


def _case_to_print(record: Record, checked: Checked) -> Case:
    """Return the case with its steps written out, unless TVM chose them: the script then lets it choose."""
    if lets_tvm_choose(record.case):
        return record.case
    return with_readable_names(checked.case) if "script" in record.provenance else checked.case


def for_variants(harness: Harness, seen: Observed) -> Checked:
    """Return the failing run whose executor should judge changed cases: one that shows the fault."""
    is_a_layer = reach_shown_by(seen.printed) != "manual"  # too large for the host, if a GPU will do
    second = None if is_a_layer else harness.second_device
    verdict = cross_check.for_variants(seen.checked.verdict, seen.other, second)
    own = seen.checked.verdict
    return Checked(seen.checked.case, replace(verdict, cause=own.cause, blame=own.blame), seen.checked.kernel)


def symptoms_for(harness: Harness, record: Record, verdicts: list[Verdict]) -> tuple[Symptom, ...]:
    """Return the verdicts' symptoms, and the stored ones of executors that this machine lacks."""
    stored = _expectation(harness, record, verdicts[0])
    rows = stored.symptoms.values() if stored else ()
    seen = [each.symptom for each in verdicts if each.symptom]
    return tuple(dict.fromkeys([*seen, *(symptom for row in rows for symptom in row)]))


def gather(
    harness: Harness,
    record: Record,
    own: Observed,
    shown: Observed,
    nearest: Case | None,
    on_gpu: Report | None = None,
) -> Report:
    """Return the report's facts. The verdicts of `on_gpu`, an earlier report, replace those of this run.

    `shown` is the run that the script repeats. It is `own` unless another case shows the defect's reach.
    """
    checked, case, judged = shown.checked, shown.printed, for_variants(harness, shown)
    verdict, other = (on_gpu.verdict, on_gpu.second_opinion) if on_gpu else (checked.verdict, shown.other)
    verdicts = [each for each in (verdict, other) if each is not None]
    symptoms = symptoms_for(harness, record, verdicts)
    releases = {name: _in_words(expected) for name, expected in record.expect.items()}
    affected = {name for name, expected in record.expect.items() if expected.fails}
    if harness.tvm.accepts(case):
        affected.add(harness.tvm.release)
        releases[harness.tvm.release] = f"affected ({verdict.fault})"
    always_shows = _gpu_always_shows(verdicts, _expectation(harness, record, verdict))
    traced = shown.traced if shown.traced.cause else own.traced
    cause, dump = traced.cause, shown.traced.shown
    diff = cut_diff(dump) if dump else ""
    workaround = workaround_for(harness, case, judged) if harness.tvm.accepts(case) else None
    report = Report(
        case_digest=digest_of(record.case),
        road_digest=digest_of(record.reached_by) if record.reached_by else None,
        reach=reach_of(record),
        road=road_of(case, shown is own),
        llvm_misses_it=bool(on_gpu and on_gpu.llvm_misses_it),
        only_on=case.target.arch if _needs_its_own_gpu(case, verdict) else None,
        seen_as=effect_of(verdict, checked.kernel),
        target=replace(case.target, arch=verdict.ran_on["arch"])
        if case.target.kind == "cuda"
        else case.target,
        features=() if lets_tvm_choose(case) else tuple(sorted(distinguishing_features(case.steps)))[:2],
        verdict=_without_warnings(verdict),
        second_opinion=other and _without_warnings(other),
        symptoms=symptoms,
        description=record.description,
        fast_math=checked.kernel is None or uses_fast_math(checked.kernel.source),
        excerpt=_excerpt(checked, verdicts),
        step=None if lets_tvm_choose(case) else verdict.step,
        raising_pass=None if cause and cause.frame else raising_pass(harness, checked),
        passes_with=() if cause and cause.kind == "workload" else options_that_help(harness, judged),
        nearest_passing=difference(case, nearest) if nearest else None,
        workaround=None if isinstance(workaround, str) else workaround,
        no_workaround=workaround if isinstance(workaround, str) else None,
        releases=dict(sorted(releases.items(), key=lambda item: release_order(item[0]))),
        affected=tuple(sorted(affected, key=release_order)),
        sanitizer=_sanitizer(symptoms, verdicts) if case.target.kind == "cuda" else None,
        platform=f"{platform.system()} {platform.machine()}",
        cause=cause,
        reproducers_sanitize=True,
        lowered_from=_tuner_record(record),
        harm=traced.shown.probe.harm if traced.shown and traced.shown.probe else None,
        sources=source_files(cause) if cause else (),
        ir_diff=diff if 0 < len(diff.splitlines()) <= DIFF_LINES else None,
        ir_effect=_effect(dump) if dump else None,
        unseen=on_gpu.unseen if on_gpu else () if always_shows else (SCRIPT, PROGRAM),
    )
    return with_marks_of(record, report)


def with_marks_of(record: Record, report: Report) -> Report:
    """Return the report with those of the record's marks that affect no reproducer."""
    marks = {
        name: getattr(record, name) for name in ("filed", "related", "breaks", "wont_fix", "duplicate_of")
    }
    return anonymised(replace(report, **marks))


def _expectation(harness: Harness, record: Record, verdict: Verdict) -> Expectation | None:
    """Return what is stored for this release, unless the fault has changed since."""
    listed = record.expectation_for(harness.tvm.release) if harness.tvm.accepts(record.case) else None
    is_alike = listed and any(verdict.symptom in row for row in listed[1].symptoms.values())
    return listed[1] if listed and is_alike else None


def _needs_its_own_gpu(case: Case, verdict: Verdict) -> bool:
    is_named = case.target.arch not in ("native", "newer") and case.target.image == "cubin"
    return is_named and verdict.stage in ("launch", "compare") and not traits_of(verdict.executor).is_hardware


def _tuner_record(record: Record) -> TunerRecord | None:
    try:
        return msgspec.convert(record.provenance.get("lowered_from"), TunerRecord | None)
    except msgspec.ValidationError:  # provenance is free-form, and anybody may edit it
        return None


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
    """Return the lines of the source that make the faulty accesses. A compiler's error quotes its own."""
    if checked.kernel is None or verdicts[0].stage == "compile":
        return None
    source = dict(enumerate(checked.kernel.source.split("\n"), 1))
    for evidence in (verdict.evidence for verdict in verdicts):
        numbers = {evidence.source_line, *(access.line for access in evidence.accesses)}
        if lines := [line.strip() for number, line in source.items() if number in numbers]:
            return "\n".join(line[:_LINE_WIDTH] + " …" * (len(line) > _LINE_WIDTH) for line in lines)
    return None


def _sanitizer(symptoms: tuple[Symptom, ...], verdicts: list[Verdict]) -> Tool | None:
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
