"""`repro fix WORK_DIR`: a copy of a MetaSchedule database in which each workload's best record passes."""

import dataclasses
import json
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

import msgspec

from repro.check.check_module import Surveyed, brief_survey
from repro.check.functions import Choices, subjects_of
from repro.check.harness import Harness
from repro.compilers.tvm.messages.capture import DescribeRecord, MakeRecord
from repro.fix.curing import Fixed, in_a_sentence, why_no_workaround
from repro.fix.search import search
from repro.isolate.threads import cancelling_pool
from repro.isolate.worker import WorkerLost
from repro.model.checked import Row
from repro.model.errors import InputError
from repro.model.text import read_text
from repro.model.verdict import Verdict
from repro.store.files import require_replaceable, write_file

WORKLOADS, RECORDS = "database_workload.json", "database_tuning_record.json"
LEFT_OUT = "records_left_out.json"
_MOST_BYTES = 1 << 30
_FAILED = 1e10  # the seconds that MetaSchedule stores for a failed trial
_UNTIMED = 1e9  # valid, and behind every record that was measured
_MOST_RECORDS = 16  # of one workload. If so many fail, the rest most likely do too


@dataclass(frozen=True)
class _Trial:
    line: str
    number: int  # of its line, from 1
    workload: int
    seconds: float | None  # None for one that TVM would never choose


@dataclass(frozen=True)
class _Repaired:
    fixed: Fixed
    left_out: Sequence[_Trial] = ()
    added: str | None = None


def fix_database(
    folder: Path, out: Path, harness: Harness, on_done: Callable[[int, int], None]
) -> list[Fixed]:
    """Copy the database to `out`, and return the result for each workload that has a usable record.

    Failing records that are faster than the first to pass go to a file beside the copy. If none passes, a
    workaround takes their place. A best record that cannot be checked stays, and is `not_checked`. `on_done`
    gets the number of finished workloads and the total.
    """
    workloads, records = _read(folder)
    _require_free(folder, out)
    ranked: defaultdict[int, list[_Trial]] = defaultdict(list)
    usable = (each for each in records if each.seconds is not None)
    for record in sorted(usable, key=lambda each: each.seconds or 0):
        ranked[record.workload].append(record)
    if not ranked:
        raise InputError(f"{folder / RECORDS} has no record of a trial that succeeded")
    harness.start_ahead()
    jobs, outcomes = harness.settings.jobs, []
    with cancelling_pool(jobs) as threads, cancelling_pool(jobs) as candidates:
        work = [_Workload(harness, candidates, workloads[at], ranked[at]) for at in sorted(ranked)]
        for outcome in threads.map(_Workload.fix, work):
            outcomes.append(outcome)
            on_done(len(outcomes), len(work))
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
    ranked: list[_Trial]  # the fastest first

    @property
    def name(self) -> str:
        return f"workload {self.ranked[0].workload}"

    def fix(self) -> _Repaired:
        failing: list[list[Surveyed]] = []
        for at, record in enumerate(self.ranked[:_MOST_RECORDS]):
            found = self._checked(record)
            note, left_out = self._left_out_in_words(at, record), self.ranked[:at]
            if isinstance(found, str) or found[0].row.verdict.outcome == "not_checked":
                why = found if isinstance(found, str) else found[0].row.verdict.reason
                why = f"the record on line {record.number}: {why}"
                unchecked = Row(self.name, Verdict("not_checked"), function=self.name)
                was = failing[0][0].row if failing else unchecked
                return _Repaired(Fixed(was, "not_checked", note, why), left_out)
            if found[0].row.verdict.outcome == "pass":
                return _Repaired(Fixed((failing[0] if failing else found)[0].row, "pass", note), left_out)
            failing.append(found)
        return self._replaced(failing[0], len(failing))

    def _checked(self, record: _Trial) -> list[Surveyed] | str:
        """Return the record's rows, the worst first, or why it cannot be checked."""
        try:
            request = DescribeRecord(self.line, record.line)
            function = self.harness.tvm.workers().ask(request, self.harness.settings.timeout)
            subjects = subjects_of([dataclasses.replace(function, name=self.name)], Choices(), {})
            return brief_survey(self.harness, subjects)
        except InputError as error:
            return str(error)
        except WorkerLost as lost:
            return f"replaying it ended with {lost.cause}"

    def _left_out_in_words(self, count: int, winner: _Trial) -> str | None:
        if not count:
            return None
        times = " µs, against ".join(f"{(each.seconds or 0) * 1e6:.1f}" for each in (winner, self.ranked[0]))
        failing = "Its best record fails, and is" if count == 1 else f"Its {count} best records fail, and are"
        return f"{failing} left out. The tuner timed the next at {times} µs."

    def _replaced(self, best: list[Surveyed], checked: int) -> _Repaired:
        """Leave out all of the workload's records, and add one that holds a workaround if there is any."""
        was, first = best[0].row, self.ranked[0]
        failing = "its only record fails" if checked == 1 else f"its {checked} best records fail"

        def dropped(why: str) -> _Repaired:
            reason = f"{failing}, and {why}; the copy has no record of it"
            return _Repaired(Fixed(was, "fault", reason=reason), self.ranked)

        if why := why_no_workaround(best[0].checked):
            return dropped(why)
        found = search(self.harness, self.threads, best, steps_only=True)
        if (verified := found.best) is None:
            return dropped("no other schedule passes")
        steps = msgspec.to_builtins(verified.case.steps)
        request = MakeRecord(self.line, first.line, steps, verified.seconds or _UNTIMED)
        line = self.harness.tvm.workers().ask(request, self.harness.settings.timeout)
        again = self._checked(dataclasses.replace(first, line=line))
        if isinstance(again, str) or again[0].row.verdict.outcome != "pass":
            return dropped("its workaround cannot be written as a record")
        sentence = in_a_sentence(f"{failing}, so a new one replaces them all: {verified.sentence}")
        fixed = Fixed(was, "pass", sentence, None, verified, found.seconds_before)
        return _Repaired(fixed, self.ranked, line)


def _read(folder: Path) -> tuple[list[str], list[_Trial]]:
    if missing := [name for name in (WORKLOADS, RECORDS) if not (folder / name).is_file()]:
        raise InputError(f"{folder} has no {missing[0]}, so it is not a MetaSchedule work directory")
    workloads = [line for _, line in _lines(folder / WORKLOADS)]
    records = []
    for number, line in _lines(folder / RECORDS):
        try:
            index, (trace, seconds, _, _) = json.loads(line)
            is_valid = trace[0] and any(each != _FAILED for each in seconds or ())
            records.append(_Trial(line, number, index, statistics.fmean(seconds) if is_valid else None))
        except (ValueError, TypeError, LookupError, RecursionError):
            raise InputError(f"{folder / RECORDS}, line {number}: the tuning record is damaged") from None
        if type(index) is not int or not 0 <= index < len(workloads):
            raise InputError(f"{folder / RECORDS}, line {number}: its workload is not in {WORKLOADS}")
    return workloads, records


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_text(path, _MOST_BYTES).split("\n")), 1)
    return ((number, line) for number, line in lines if line)


def _require_free(folder: Path, out: Path) -> None:
    if out.exists() and (out.samefile(folder) or not out.is_dir()):
        raise InputError(f"{out} is {'the input' if out.is_dir() else 'a file'}: give -o a new folder")
    for name in (WORKLOADS, RECORDS, LEFT_OUT):
        require_replaceable(out / name, lambda _: (out / LEFT_OUT).is_file())
