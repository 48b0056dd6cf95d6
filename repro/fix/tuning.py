"""`repro fix WORK_DIR`: a copy of a MetaSchedule database in which each workload's best record passes."""

import dataclasses
import json
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import msgspec

from repro.check.check_module import Surveyed, brief_survey
from repro.check.functions import Choices, subjects_of
from repro.check.harness import Harness
from repro.compilers.tvm.messages.capture import DescribeRecord, MakeRecord
from repro.fix.curing import Fixed, in_a_sentence, why_incurable
from repro.fix.search import search
from repro.isolate.worker import WorkerLost
from repro.model.errors import InputError
from repro.model.rows import Row
from repro.model.text import read_text
from repro.model.verdict import Verdict
from repro.store.files import require_replaceable, write_file

WORKLOADS, RECORDS, LEFT_OUT = (
    "database_workload.json",
    "database_tuning_record.json",
    "records_left_out.json",
)
_MOST_BYTES = 1 << 30
_FAILED = 1e10  # the seconds that MetaSchedule stores for a failed trial
_UNTIMED = 1e9  # valid, and behind every record that was measured
_MOST_RECORDS = 16  # of one workload. If so many fail, the rest most likely do too


@dataclass(frozen=True)
class _Record:
    line: str
    number: int  # of its line, from 1
    workload: int
    seconds: float | None  # None for one that TVM would never choose


@dataclass(frozen=True)
class _Outcome:
    fixed: Fixed
    left_out: Sequence[_Record] = ()
    added: str | None = None


def fix_database(
    folder: Path, out: Path, harness: Harness, on_done: Callable[[int, int], None]
) -> list[Fixed]:
    """The result for each workload that has a usable record. `on_done` is told how many of how many are done.

    The copy lacks each record that is faster than the first to pass, and those are kept beside it. Where none
    passes, a cure takes their place. A best record that cannot be checked stays, and is `not_checked`.
    """
    workloads, records = _read(folder)
    _require_free(folder, out)
    ranked: defaultdict[int, list[_Record]] = defaultdict(list)
    for record in sorted(
        (each for each in records if each.seconds is not None), key=lambda each: each.seconds or 0
    ):
        ranked[record.workload].append(record)
    if not ranked:
        raise InputError(f"{folder / RECORDS} has no record of a trial that succeeded")
    harness.start_ahead()
    threads, candidates = (ThreadPoolExecutor(harness.settings.jobs) for _ in range(2))
    outcomes = []
    try:
        work = [_Workload(harness, candidates, workloads[at], ranked[at]) for at in sorted(ranked)]
        for outcome in threads.map(_Workload.fix, work):
            outcomes.append(outcome)
            on_done(len(outcomes), len(work))
    finally:
        for each in (threads, candidates):
            each.shutdown(wait=False, cancel_futures=True)
    gone = {record.number for outcome in outcomes for record in outcome.left_out}
    added = [outcome.added for outcome in outcomes if outcome.added]
    for name, lines in {
        LEFT_OUT: [each.line for each in records if each.number in gone],
        WORKLOADS: workloads,
        RECORDS: [*(each.line for each in records if each.number not in gone), *added],
    }.items():
        # An earlier copy is set aside if it differs, since a tuner may have gone on in it.
        write_file(out / name, "".join(f"{line}\n" for line in lines), lambda _: True, lambda _: True)
    return [outcome.fixed for outcome in outcomes]


@dataclass(frozen=True)
class _Workload:
    harness: Harness
    threads: Executor
    line: str
    ranked: list[_Record]  # the fastest first

    @property
    def name(self) -> str:
        return f"workload {self.ranked[0].workload}"

    def fix(self) -> _Outcome:
        failing: list[list[Surveyed]] = []
        for at, record in enumerate(self.ranked[:_MOST_RECORDS]):
            found = self._checked(record)
            if isinstance(found, str) or found[0].row.verdict.outcome == "not_checked":
                why = found if isinstance(found, str) else found[0].row.verdict.reason
                was = (
                    failing[0][0].row
                    if failing
                    else Row(self.name, Verdict("not_checked"), function=self.name)
                )
                why = f"the record on line {record.number}: {why}"
                return _Outcome(
                    Fixed(was, "not_checked", self._passed_over(at, record), why), self.ranked[:at]
                )
            if found[0].row.verdict.outcome == "pass":
                was = (failing[0] if failing else found)[0].row
                return _Outcome(Fixed(was, "pass", self._passed_over(at, record)), self.ranked[:at])
            failing.append(found)
        return self._replaced(failing[0], len(failing))

    def _checked(self, record: _Record) -> list[Surveyed] | str:
        """Its rows, the worst first, or why it cannot be checked."""
        try:
            request = DescribeRecord(self.line, record.line)
            function = self.harness.tvm.workers().ask(request, self.harness.settings.timeout)
            return brief_survey(
                self.harness, subjects_of([dataclasses.replace(function, name=self.name)], Choices(), {})
            )
        except InputError as error:
            return str(error)
        except WorkerLost as lost:
            return f"replaying it ended with {lost.cause}"

    def _passed_over(self, count: int, winner: _Record) -> str | None:
        if not count:
            return None
        times = " µs, against ".join(f"{(each.seconds or 0) * 1e6:.1f}" for each in (winner, self.ranked[0]))
        failing = "Its best record fails, and is" if count == 1 else f"Its {count} best records fail, and are"
        return f"{failing} left out. The tuner timed the next at {times} µs."

    def _replaced(self, best: list[Surveyed], checked: int) -> _Outcome:
        was, failing = (
            best[0].row,
            "Its only record fails" if checked == 1 else f"Its {checked} best records fail",
        )
        why = why_incurable(best[0].checked)
        found = None if why else search(self.harness, self.threads, best, steps_only=True)
        if found is None or found.cure is None:
            why = f"{failing.lower()}, and {why or 'no other schedule passes'}; the copy has no record of it"
            return _Outcome(Fixed(was, "fault", reason=why), self.ranked)
        cure, first = found.cure, self.ranked[0]
        request = MakeRecord(
            self.line, first.line, msgspec.to_builtins(cure.case.steps), cure.seconds or _UNTIMED
        )
        line = self.harness.tvm.workers().ask(request, self.harness.settings.timeout)
        again = self._checked(dataclasses.replace(first, line=line))
        if isinstance(again, str) or again[0].row.verdict.outcome != "pass":
            why = (
                f"{failing.lower()}, and its cure cannot be written as a record; the copy has no record of it"
            )
            return _Outcome(Fixed(was, "fault", reason=why), self.ranked)
        sentence = in_a_sentence(f"{failing}, so a new one replaces them all: {cure.sentence}")
        return _Outcome(Fixed(was, "pass", sentence, None, cure, found.seconds_before), self.ranked, line)


def _read(folder: Path) -> tuple[list[str], list[_Record]]:
    if missing := [name for name in (WORKLOADS, RECORDS) if not (folder / name).is_file()]:
        raise InputError(f"{folder} has no {missing[0]}, so it is no work directory of MetaSchedule")
    workloads = [line for _, line in _lines(folder / WORKLOADS)]
    records = []
    for number, line in _lines(folder / RECORDS):
        try:
            index, (trace, seconds, _, _) = json.loads(line)
            is_valid = trace[0] and any(each != _FAILED for each in seconds or ())
            records.append(_Record(line, number, index, statistics.fmean(seconds) if is_valid else None))
        except (ValueError, TypeError, LookupError, RecursionError):
            raise InputError(f"{folder / RECORDS}, line {number}: this is no whole tuning record") from None
        if type(index) is not int or not 0 <= index < len(workloads):
            raise InputError(f"{folder / RECORDS}, line {number}: its workload is not in {WORKLOADS}")
    return workloads, records


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_text(path, _MOST_BYTES).split("\n")), 1)
    return ((number, line) for number, line in lines if line)


def _require_free(folder: Path, out: Path) -> None:
    if out.exists() and (out.samefile(folder) or not out.is_dir()):
        raise InputError(
            f"{out} is {'the input' if out.is_dir() else 'a file'}: the copy needs a folder of its own"
        )
    for name in (WORKLOADS, RECORDS, LEFT_OUT):
        require_replaceable(out / name, lambda _: (out / LEFT_OUT).is_file())
