"""Replaying the records of Ansor and AutoTVM through the user's old TVM."""

import contextlib
import itertools
import time
from pathlib import Path
from typing import Any

from repro.check.harness import Harness
from repro.compilers.tvm.old_tvm import OldTvm
from repro.devices.registry import traits_of
from repro.isolate.worker import WorkerLost
from repro.model.errors import CaseError, InputError
from repro.store.files import write_file
from repro.triage.finding import Finding, NearestRecord, Replay, ShrunkRecord, Trial
from repro.triage.logs import ParsedLogs, grouped
from repro.triage.replay.old.edits import KnobEdits, StepEdits
from repro.triage.replay.old.records import OldRecord, is_record
from repro.triage.replay.old.runner import RecordRun, RecordRunner, RecordSearch
from repro.triage.replay.outcomes import not_replayed, summarise
from repro.triage.replay.trials import CaseFiles, ReplayOptions, in_parallel, shrink_turns
from repro.triage.text.source import STDIN, chunks


class OldTvmReplayer:
    """Sets each trial's `replay`, and writes its cases as raw kernels, which run without the old TVM."""

    def __init__(self, tvm: OldTvm, harness: Harness, options: ReplayOptions, files: CaseFiles) -> None:
        self._tvm, self._harness, self._options, self._files = tvm, harness, options, files
        self._runner = RecordRunner(tvm, harness)
        self._version = tvm.installation.version

    def run(self, records: dict[Trial, OldRecord]) -> None:
        self._harness.tvm.start_ahead()  # the installed TVM computes the references
        runs = in_parallel(
            lambda trial: self._replay(trial, records[trial]), records, self._harness, self._options
        )
        symptoms = {trial: run.verdict.symptom for trial, run in runs.items()}
        for trial, _, seconds in shrink_turns(symptoms, self._options):
            with contextlib.suppress(InputError, WorkerLost):  # a template may give no search space
                self._search(trial, runs[trial], seconds)

    def _replay(self, trial: Trial, record: OldRecord) -> RecordRun | None:
        """Set the trial's `replay`. Return the run if it has a fault that other steps or knobs may change."""
        try:
            run = self._runner.check(record, "fitted")
            if isinstance(trial, Finding) and run.verdict.outcome == "pass" and run.lowering.cut:
                run = self._at_full_size(run)
            if run.verdict.outcome == "fault":
                run = self._runner.confirmed(run)
        except (InputError, CaseError) as error:
            trial.replay = not_replayed(error, self._version)
            return None
        trial.replay = replay = self._summary(run)
        replay.case = self._write(trial, run, "")
        is_timeout = run.verdict.fault == "timeout"
        return run if run.verdict.outcome == "fault" and not is_timeout else None

    def _at_full_size(self, cropped: RecordRun) -> RecordRun:
        """On a GPU, run the whole of a task that passed on a part of its output. Return the run to report."""
        if self._harness.runs_on_hardware:
            with contextlib.suppress(InputError, CaseError):
                whole = self._runner.check(cropped.record, "whole")
                return whole if whole.verdict.outcome == "fault" else cropped
        return cropped

    def _summary(self, run: RecordRun) -> Replay:
        if run.checked is None and run.verdict.outcome == "fault":
            summary = f"does not build with TVM {self._version}: {run.verdict.fault} at {run.verdict.stage}."
            replay = Replay(summary, verdict=run.verdict)
        else:
            replay = summarise(run.verdict, None, self._version)
        if run.no_reference:
            replay.summary += f" It has no reference: {run.no_reference}."
        replay.old_tvm, replay.assumed, replay.cut = self._version, run.lowering.assumed, run.lowering.cut
        if self._runner.passes_when_aligned(run):
            replay.cause = "confirmed" if traits_of(run.verdict.executor).is_hardware else "possible"
            replay.summary += " It passes with its shared arrays aligned, as TVM declares them from 0.25."
        return replay

    def _search(self, trial: Trial, run: RecordRun, seconds: float) -> None:
        assert trial.replay is not None
        record, began = run.record, time.monotonic()
        edits = StepEdits() if record.tool == "Ansor" else KnobEdits(self._tvm.knob_choices(record.content))
        search = RecordSearch(self._runner, edits, run)
        if near := search.nearest_passing(seconds / 2):
            changes = edits.changes(record, near.record)
            trial.replay.nearest = NearestRecord(
                changes, near.record.line, self._write(trial, near, "-nearest")
            )
        # Any record can be made not to build, so only a kernel's fault is worth shrinking.
        if run.checked and (least := search.shrunk(began + seconds - time.monotonic())):
            sizes = edits.size(record), edits.size(least.record)
            trial.replay.shrunk_record = ShrunkRecord(edits.unit, sizes, least.record.line)
            trial.replay.shrunk = self._write(trial, least, "-shrunk")

    def _write(self, trial: Trial, run: RecordRun, suffix: str) -> str | None:
        if run.checked is None:
            return None
        origin: dict[str, Any] = {"tuner": run.record.tool, "tvm": self._version, "record": run.record.line}
        if run.lowering.cut:
            origin["output_cut"] = dict(zip(("from", "to"), run.lowering.cut, strict=True))
        return self._files.write(trial, run.checked, suffix, lowered_from=origin)


def copy_logs(logs: ParsedLogs, folder: Path) -> None:
    """Copy each record file without its offenders. Their replays name the copy, or say why there is none."""
    offenders: list[Trial] = [finding for finding in logs.findings if finding.role == "offender"]
    for trial in logs.successes:
        if trial.replay and trial.replay.verdict and trial.replay.verdict.fault == "wrong_result":
            offenders.append(trial)
    for in_file in grouped(filter(is_record, offenders), lambda trial: trial.file):
        replays = [trial.replay for trial in in_file if trial.replay]
        try:
            path, why_not = str(write_without(in_file[0].file, in_file, folder)), None
        except InputError as error:
            path, why_not = None, str(error)
        for replay in replays:
            replay.left_out_of, replay.no_copy = path, why_not


def write_without(file: str, offenders: list[Trial], folder: Path) -> Path:
    """Write `file` to `folder` without the offenders' lines, as plain UTF-8, and return the path.

    An earlier copy is never replaced, as the user may have tuned on from it. Raises InputError if no copy can
    be made.
    """
    if file == STDIN or not Path(file).is_file():
        raise InputError("a pipe cannot be read again")

    def refuse(line: int, reason: str) -> None:
        raise InputError(f"at line {line}, {reason}")

    lines = b"".join(chunks(file, refuse)).split(b"\n")
    dropped = {trial.line: trial.schedule.text if trial.schedule else None for trial in offenders}
    for number, record in dropped.items():
        # A trial's text is its record without white space.
        if b"".join(b"".join(lines[number - 1 : number]).split()) != record:
            raise InputError(f"line {number} is not one record, as its tuner wrote it")
    content = b"\n".join(line for number, line in enumerate(lines, 1) if number not in dropped)
    name = Path(Path(file).name.removesuffix(".gz"))
    numbers = (f"-{number}" * (number > 1) for number in itertools.count(1))
    paths = (folder / f"{name.stem[:200]}-without-offenders{number}{name.suffix}" for number in numbers)
    path = next(
        each for each in paths if not each.exists() or (each.is_file() and each.read_bytes() == content)
    )
    write_file(path, content.decode(errors="replace"), lambda path: False)
    return path
