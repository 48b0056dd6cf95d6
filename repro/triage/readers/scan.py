"""One pass over one file, which hands each record to its reader and searches the rest for errors."""

import heapq
import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from operator import itemgetter

from repro.triage import limits
from repro.triage.logs import ParsedLogs
from repro.triage.readers import console, metaschedule_log, records, scheduler
from repro.triage.readers.standalone.findings import StandaloneErrors
from repro.triage.rules import log_rules
from repro.triage.text.cleaning import clean
from repro.triage.text.page import Page
from repro.triage.text.source import NotALog, chunks

# Given a page, its anchor and where the next record starts; returns where its own record ends.
Reader = Callable[[Page, re.Match[bytes], int], int]
Anchor = tuple[int, Reader, re.Match[bytes]]

_LOG_LINE = re.compile(
    rb"\.(?:cc|cpp|cu):\d+[:\]]|(?:INFO|DEBUG|WARNING|ERROR)[:\]]|\[(?:Search|Measure|TaskScheduler)\]"
    rb"|GAIter:|Extracttasks|Meaninferencetime|ConfigSpace\(len|Totaltrials:|Executiontimesummary"
    rb"|Task\(func_name"
)
_STAMPED_LINE = re.compile(rb"^[\W\d]{0,16}T?\d\d:\d\d:\d\d(?:[.,]\d{3,9})?[]Z ]", re.MULTILINE)
_PICKLE = re.compile(rb"\tgA[A-Za-z0-9+/=]{20,}\t")
_JSON_ANCHORS = frozenset(map(id, (records.MEASUREMENT, records.DATABASE_RECORD, records.WORKLOAD)))
_FENCES = (b"```", b"~~~")
_ERROR_STARTS = (b"Traceback(most", b"terminatecalled")
_TAIL_BYTES = 1 << 16


class FileScanner:
    def __init__(self, file: str, logs: ParsedLogs) -> None:
        self._file, self._logs = file, logs
        self._console = console.ConsoleReader(file, logs)
        self._scheduler = scheduler.SchedulerReader(file, logs)
        task_log, stored = metaschedule_log.TaskLogReader(file, logs), records.RecordReader(file, logs)
        # A literal that is quick to look for, the pattern that starts a record, and the record's reader.
        self._formats: list[tuple[bytes, re.Pattern[bytes], Reader]] = [
            (b"Trial#", metaschedule_log.TRIAL, task_log.trial),
            (b"InitializingTask", metaschedule_log.TASK, task_log.task),
            (b"FLOPS:", console.TRIAL, self._console.trial),
            (b"programs", console.BATCH, self._console.batch),
            (b"Current/Best", console.PROGRESS, self._console.progress),
            (b"rials:", scheduler.TOTALS, self._scheduler.totals),
            (b"picksTask", scheduler.PICKED, self._scheduler.picked),
            (b"sample(s)", scheduler.SENT, self._scheduler.sent),
            (b"[Updated]", scheduler.UPDATED, self._scheduler.updated),
            (b"Remainingtask", scheduler.FINISHED, self._scheduler.finished),
            (b'{"', records.MEASUREMENT, stored.measurement),
            (b",[[[", records.DATABASE_RECORD, stored.database_record),
            (b'","', records.WORKLOAD, stored.workload),
        ]
        self._after_json = False
        self._is_log = False

    def run(self) -> None:
        """Read the file. Raise NotALog if it holds nothing that a tuner or a CUDA program prints."""
        before = self._logs.records + self._logs.unreadable_count
        of_earlier_files = len(self._logs.unreadable)
        carried, first_line, resume, has_text = b"", 1, 0, False
        damage: list[tuple[int, str]] = []
        pieces = chunks(self._file, lambda *place: damage.append(place))
        for chunk, following in pairwise(chain(pieces, [b""])):
            has_text = has_text or bool(chunk.strip(b"\xef\xbb\xbf \t\r\n"))
            self._is_log = self._is_log or any(
                each.search(chunk, 0, _TAIL_BYTES) for each in (_STAMPED_LINE, _LOG_LINE)
            )
            page = Page(carried + clean(chunk), first_line)
            stop = self._read(page, resume, is_last=not following)
            index = page.index_at(max(0, stop - metaschedule_log.HEAD_BYTES))
            carried = b"\n".join(page.lines[index:])
            if len(carried) > limits.RECORD_BYTES + limits.LINE_BYTES:  # only blank lines can do this
                self._read(page, stop, True)
                index, carried, stop = len(page.lines) - 1, b"", len(page.flat)
            first_line, resume = first_line + index, stop - page.start_of(index)
        self._console.finish()
        self._scheduler.finish()
        if not self._is_log and self._logs.records + self._logs.unreadable_count == before:
            cause = f" ({damage[0][1]})" if damage else ""
            what = f"not a log: it holds no tuning record, log line or error{cause}"
            raise NotALog(what if has_text else "it is empty")
        known = {place.line for place in self._logs.unreadable[of_earlier_files:]}
        for line, reason in damage:
            if line not in known:
                self._logs.add_unreadable(self._file, line, reason)

    def _read(self, page: Page, resume: int, is_last: bool) -> int:
        """Read from `resume`, and return where the next page resumes: the last record may go on there."""
        self._is_log = self._is_log or _LOG_LINE.search(page.flat) is not None
        standalone = StandaloneErrors(self._file, page)
        position, stop = resume, len(page.flat)
        for anchor, following in pairwise(chain(self._anchors(page, resume), [None])):
            assert anchor is not None
            start, reader, match = anchor
            self._is_log = True
            is_json = id(match.re) in _JSON_ANCHORS  # hashing a pattern costs its length
            if position < start:
                self._between(page, standalone, position, start, is_json)
            if following is None and not is_last and stop - start < limits.RECORD_BYTES:
                return start
            position = reader(page, match, following[0] if following else stop)
            self._after_json = is_json
            if match.re is metaschedule_log.TRIAL:
                self._console.batch_size = None
        if not is_last:
            stop = _safe_stop(page, position)
        if position < stop:
            self._between(page, standalone, position, stop, False)
        return stop

    def _anchors(self, page: Page, resume: int) -> Iterator[Anchor]:
        """Return where each record starts, in order."""
        found = [
            _anchors_of(page.flat, resume, pattern, reader)
            for literal, pattern, reader in self._formats
            if literal in page.flat
        ]
        if b"\tgA" in page.text:
            found.append(self._pickles(page, resume))
        return heapq.merge(*found, key=itemgetter(0))

    def _pickles(self, page: Page, resume: int) -> Iterator[Anchor]:
        for index, line in enumerate(page.lines):
            if page.start_of(index) >= resume and _PICKLE.search(line):
                start = page.start_of(index)
                whole = re.compile(rb".*", re.DOTALL).match(page.flat, start, page.start_of(index + 1))
                assert whole is not None
                yield start, self._refuse_pickle, whole

    def _refuse_pickle(self, page: Page, match: re.Match[bytes], end: int) -> int:
        reason = "a record in AutoTVM's pickle protocol, which is never unpickled: log as JSON instead"
        self._logs.add_unreadable(self._file, page.line_at(match.start()), reason)
        return match.end()

    def _between(
        self, page: Page, standalone: StandaloneErrors, start: int, end: int, before_json: bool
    ) -> None:
        """Add the errors in the text between two records."""
        errors = standalone.within(start, end, self._console.batch_size)
        for finding in errors:
            if step := self._logs.progress_of(self._file).step:
                finding.during_tuning = True
                if finding.fault == "compiler_crash" or finding.rule is log_rules.KILLED:
                    finding.reason = f"{finding.reason} MetaSchedule was {step}.".strip()
            self._logs.add(finding)
        if self._after_json or before_json:
            is_console_text = bool(errors) or _LOG_LINE.search(page.flat, start, end) is not None
            self._count_damaged_lines(page, start, end, self._after_json and not is_console_text)
        self._after_json = False

    def _count_damaged_lines(self, page: Page, start: int, end: int, any_line: bool) -> None:
        """Count the lines among JSON records that are not records as unreadable."""
        first = page.index_at(start) + (not page.starts_line(start))
        last = page.index_at(end) if end < len(page.flat) else len(page.lines)
        for index in range(first, last):
            line = page.lines[index].strip()
            any_line = any_line and not line.startswith(_FENCES)  # the text of a forum post follows
            if (
                line in (b"", b"[", b"]")
                or line.startswith(b"#")
                or (index > first and page.continues(index))
            ):
                continue
            if any_line or (b'"' in line and b"]" in line and line.endswith((b"}", b"]]"))):
                self._logs.add_unreadable(self._file, page.first_line + index, "the line is not a record")


def _anchors_of(flat: bytes, resume: int, pattern: re.Pattern[bytes], reader: Reader) -> Iterator[Anchor]:
    matches = pattern.finditer(flat, resume)
    if pattern is records.DATABASE_RECORD:
        return ((records.database_record_start(flat, match.start()), reader, match) for match in matches)
    return ((match.start(), reader, match) for match in matches)


def _safe_stop(page: Page, earliest: int) -> int:
    """Return where to stop in text with no record: before the last error, which may span two pages."""
    flat = page.flat
    tail = max(earliest, len(flat) - _TAIL_BYTES)
    starts = [found for word in _ERROR_STARTS if (found := flat.rfind(word, tail)) >= 0]
    while starts and not page.starts_line(min(starts)):  # nested in an earlier traceback
        outer = flat.rfind(_ERROR_STARTS[0], tail, min(starts))
        if outer < 0:
            break
        starts = [outer]
    if starts:
        return min(starts)
    return max(earliest, page.start_of(page.index_at(max(0, len(flat) - metaschedule_log.HEAD_BYTES))))
