"""Running a record as a raw kernel that the old TVM lowers, and searching the records near it."""

import dataclasses
import itertools
import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.compilers.tvm.old_tvm import OldLowering, OldTvm, Size
from repro.devices.lost_workers import observe_loss
from repro.isolate.worker import WorkerLost
from repro.model import limits
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.kernel import Kernel
from repro.model.verdict import Evidence, Observation, Verdict
from repro.model.workloads import TVMScript
from repro.triage.replay.old.edits import KnobEdits, StepEdits
from repro.triage.replay.old.records import OldRecord

_UNALIGNED_SHARED = re.compile(r"^(\s*__shared__) (?!__align__|alignas)", re.MULTILINE)
_MOST_NEIGHBOURS = 40


@dataclass(frozen=True)
class RecordRun:
    """One record's verdict. `checked` is None where the old TVM gave no kernel."""

    record: OldRecord
    size: Size
    lowering: OldLowering
    verdict: Verdict
    checked: Checked | None = None
    no_reference: str | None = None  # why the kernel has no expected output


class RecordRunner:
    """Lowers and runs records, from any thread. Raises InputError for one that cannot be run."""

    def __init__(self, tvm: OldTvm, harness: Harness) -> None:
        self._tvm, self._harness = tvm, harness

    def check(self, record: OldRecord, size: Size) -> RecordRun:
        """Lower the record and run its kernel in a warm worker."""
        try:
            lowering = self._tvm.lower(record.tool, record.content, size, record.logged)
        except WorkerLost as lost:
            stopped = observe_loss(dataclasses.replace(lost, stage="lower"))
            return RecordRun(record, size, OldLowering(), judge(None, Execution(stopped)))
        if lowering.kernel is None:
            stopped = Observation("fault", lowering.stage, evidence=Evidence(lowering.error))
            return RecordRun(record, size, lowering, judge(None, Execution(stopped)))
        kernel, no_reference = self._with_reference(lowering)
        checked = self._harness.check(Case(kernel=kernel), cells=[FORK])
        return RecordRun(record, size, lowering, checked.verdict, checked, no_reference)

    def confirmed(self, run: RecordRun) -> RecordRun:
        """Return the result of running the same kernel again in a new process."""
        if run.checked is None or run.verdict.fault == "timeout":
            return run
        checked = self._harness.confirm(run.checked.case, cells=[FORK], explain=False)
        return dataclasses.replace(run, verdict=checked.verdict, checked=checked)

    def passes_when_aligned(self, run: RecordRun) -> bool:
        """Whether a misaligned address goes away when the shared arrays are aligned, as from TVM 0.25."""
        kernel = run.checked.kernel if run.checked else None
        if kernel is None or run.verdict.fault != "misaligned_address":
            return False
        aligned = replace(kernel, source=_UNALIGNED_SHARED.sub(r"\1 __align__(16) ", kernel.source))
        return self._harness.check(Case(kernel=aligned), cells=[FORK]).verdict.outcome == "pass"

    def _with_reference(self, lowering: OldLowering) -> tuple[Kernel, str | None]:
        """Return the kernel with its expected output, and the reason if it has none."""
        try:
            kernel = msgspec.convert(lowering.kernel, Kernel)
        except msgspec.ValidationError as error:
            raise InputError(f"its kernel is beyond what a case can hold: {error}") from None
        if lowering.function is None:
            return kernel, lowering.no_function
        # The function's parameters have made-up names, which the launches do not know.
        numbered = tuple(replace(buffer, name=f"b{at}") for at, buffer in enumerate(kernel.buffers))
        try:
            function = TVMScript(lowering.function)
            referenced = self._harness.tvm.with_reference(Kernel("", numbered, ()), function)
        except InputError as error:
            return kernel, str(error).splitlines()[0]
        assert referenced.on_host is not None
        packed = sum(len(each.expected or "") + len(each.slack or "") for each in referenced.kernel.outputs)
        if packed + 2 * len(kernel.source) > limits.CASE_FILE_BYTES - limits.MIB:
            return kernel, "its output is larger than a case file holds"
        named = zip(referenced.kernel.buffers, kernel.buffers, strict=True)
        buffers = tuple(replace(checked, name=own.name) for checked, own in named)
        kernel = replace(kernel, buffers=buffers, tolerance=referenced.kernel.tolerance)
        return kernel, referenced.on_host.why_none or None


class RecordSearch:
    """Searches edits of a failing record. Each result is confirmed, and no run is cut off by the deadline."""

    def __init__(self, runner: RecordRunner, edits: StepEdits | KnobEdits, failing: RecordRun) -> None:
        self._runner, self._edits, self._failing = runner, edits, failing

    def nearest_passing(self, seconds: float) -> RecordRun | None:
        neighbours = itertools.islice(self._edits.neighbours(self._failing.record), _MOST_NEIGHBOURS)
        runs = self._runs(neighbours, self._failing.size, time.monotonic() + seconds)
        return self._first_confirmed(runs, lambda run: run.verdict.outcome == "pass")

    def shrunk(self, seconds: float) -> RecordRun | None:
        """Return the simplest record found with the same symptom, run on one tile if that shows it."""
        deadline = time.monotonic() + seconds
        on_one_tile = self._runs([self._failing.record], "least", deadline)
        reached = [next(filter(self._fails_alike, on_one_tile), self._failing)]
        tried, place = {reached[0].record.line}, 0
        while time.monotonic() < deadline:
            # Unlike reduce.engine, resume at the last edit that worked, so those that just failed come last.
            candidates = list(self._edits.simpler(reached[-1].record))
            fresh = (each for each in candidates[place:] + candidates[:place] if each.line not in tried)
            for run in self._runs(fresh, reached[0].size, deadline):
                tried.add(run.record.line)
                if self._fails_alike(run):
                    reached.append(run)
                    place = candidates.index(run.record)
                    break
            else:
                break
        return self._first_confirmed(reversed(reached[1:]), self._fails_alike)

    def _fails_alike(self, run: RecordRun) -> bool:
        return run.verdict.symptom == self._failing.verdict.symptom

    def _runs(self, records: Iterable[OldRecord], size: Size, deadline: float) -> Iterator[RecordRun]:
        for record in records:
            if time.monotonic() >= deadline:
                return
            try:
                yield self._runner.check(record, size)
            except (InputError, CaseError):
                continue

    def _first_confirmed(
        self, runs: Iterable[RecordRun], is_wanted: Callable[[RecordRun], bool]
    ) -> RecordRun | None:
        return next(filter(is_wanted, map(self._runner.confirmed, filter(is_wanted, runs))), None)
