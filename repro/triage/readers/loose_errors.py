"""Errors outside any trial: tracebacks, aborts and single pasted lines, from TVM, CuPy, PyTorch or Triton."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from repro.triage import log_rules
from repro.triage.finding import Finding
from repro.triage.recognise import UNLISTED, Hit, hits, unlisted
from repro.triage.text.page import Page

# Every message that a rule lists has one of these in or beside it. Only text near one is matched.
_TRIGGERS = (
    *(b"error", b"exception", b"failed", b"launchfailure", b"terminate", b"traceback", b"misaligned"),
    *(b"illegal", b"invalid", b"mismatched", b"tobind", b"hostmemory", b"resource", b"segmentationf"),
    *(b"segfault", b"kernelimage", b"unsupported", b"toomuch", b"forked", b"sideassert", b"outof", b"out-of"),
    *(b"timeout", b"cannot", b"halftype", b"apiarguments", b"notclose", b"cudadriver"),
    *(
        b"capabledevice",
        b"validschedule",
        b"timedout",
        b"addressspace",
        b"notequal",
        b"toomany",
        b"nobinary",
        b"no_binary",
    ),
)
_NEAR = 250
_SAME_MESSAGE = 40  # flat bytes between two phrases of one message
_SAME_ERROR = 1500  # between an error and what it drags along
_OPENER = re.compile(rb"Traceback\(mostrecentcalllast\)|terminatecalled|Exceptioninthread")
_NESTED = re.compile(rb"(?:Error|Exception|occurred|followingexception|failed|RPCcall|\)|\d):(?:\\n|['\"])?$")
_RAISED = re.compile(r"(?:what\(\): )?(?:\[[\d:]+\] )?(?:\S+:\d+: )?(?:E +)?[\w.]*(?:Error|Exception): \S")
_STACK_BYTES = 1 << 16

_FUNCTION = re.compile(rb'global_symbol"?[:=]"(\w{1,200})"|def(\w{1,200})\(')
_PARALLEL = re.compile(rb'parallel\(|"parallel"')
_TUNER = re.compile(rb"auto_scheduler|autotvm|meta_schedule|RPCServer|rpc/server|TimeEvaluator|RPCEndpoint")
_FIND_THE_RECORD = (
    "The offender is recorded elsewhere, so triage that file: for Ansor or AutoTVM the record file "
    "(`RecordToFile`, `log_to_file`), where it has error_no 4; for MetaSchedule the work directory's logs/."
)
_FIND_THE_LAUNCH = (
    "CUDA reports a kernel's fault at some later call, so the traceback need not name the kernel. Run again "
    "with CUDA_LAUNCH_BLOCKING=1, or under compute-sanitizer."
)


@dataclass
class _Error:
    start: int
    end: int
    opened: bool = False  # by a traceback's first line, so what follows belongs to it
    chained: bool = False  # a further traceback, raised while handling it, awaits its message
    listed: Hit | None = None
    unlisted: tuple[int, int] | None = None

    @property
    def has_message(self) -> bool:
        return bool(self.listed or self.unlisted)


class LooseErrors:
    def __init__(self, file: str, page: Page) -> None:
        self._file, self._page = file, page
        self._harmless: set[bytes] = set()  # what lies between records repeats, but for its numbers

    def within(self, start: int, end: int, batch_size: int | None) -> list[Finding]:
        text = self._page.flat[start:end]
        if (letters := text.translate(None, b"0123456789")) in self._harmless:
            return []
        lower = text.lower()
        triggers = sorted(start + at for word in _TRIGGERS if word in lower for at in _positions(lower, word))
        if not triggers:
            self._harmless.add(letters)
            return []
        errors = [error for error in self._errors(_windows(triggers, start, end)) if error.has_message]
        findings: list[Finding] = []
        for index, error in enumerate(errors):
            until = errors[index + 1].start if index + 1 < len(errors) else end
            # A bare message starts before the words that a rule knows.
            since = max(
                errors[index - 1].end if index else start, error.start - _NEAR // 2 * (not error.opened)
            )
            text = self._page.flat[since : min(until, error.end + _STACK_BYTES)]
            finding = self._finding(error, text, batch_size)
            # The RPC server's own traceback, about the child that has just aborted.
            if not (finding.rule is log_rules.WORKER_ENDED and findings and findings[-1].breaks_context):
                findings.append(finding)
        return findings

    def _errors(self, windows: list[list[int]]) -> Iterator[_Error]:
        error = None
        for position, stop, event in self._events(windows):
            if error is None or not self._belongs(error, position, event):
                if error:
                    yield error
                error = _Error(position, stop, opened=event == "opener")
            error.end = max(error.end, stop)
            error.chained = (event == "opener" and error.has_message) or (error.chained and event == "raise")
            if isinstance(event, Hit):
                if error.listed is None or event.rank < error.listed.rank:
                    error.listed = event
            elif event == "check" or (event == "raise" and self._is_message(error, position, stop)):
                error.unlisted = (position, stop)
        if error:
            yield error

    def _belongs(self, error: _Error, position: int, event: Hit | str) -> bool:
        flat, gap = self._page.flat, position - error.end
        if gap > _STACK_BYTES or self._json_line_between(error.end, position):
            return False
        if event == "opener":
            nested = _NESTED.search(flat, max(0, position - 30), position) is not None
            return (nested and gap < _SAME_ERROR) or (error.opened and not error.has_message)
        if error.opened and not error.has_message:
            return True
        same_line = self._page.index_at(position) == self._page.index_at(error.end - 1)
        if error.chained and (
            not isinstance(event, Hit) or not error.listed or event.rule is error.listed.rule
        ):
            return True
        if error.listed is None:
            # nvcc's errors come after the whole of the source.
            if error.opened and isinstance(event, Hit) and event.rule is log_rules.BAD_SOURCE:
                return True
            return gap < (_SAME_ERROR if error.opened else _NEAR) and (
                isinstance(event, Hit) or error.opened or same_line or gap < _SAME_MESSAGE
            )
        if error.listed.rule.fault == "missing_thread_binding" and gap < _SAME_ERROR:
            return not isinstance(event, Hit) or event.rule.fault == "missing_thread_binding"
        if not isinstance(event, Hit):
            return same_line and gap < _NEAR
        repeated = flat[event.start : event.end] == flat[error.listed.start : error.listed.end]
        if event.rule.fault in ("invalid_source", "wrong_result") and event.rule is error.listed.rule:
            return gap < _SAME_ERROR and (event.rule.fault == "invalid_source" or not repeated)
        close = position - error.listed.end < _SAME_MESSAGE
        return not repeated and close and (event.rule.fault == error.listed.rule.fault or gap < 4)

    def _json_line_between(self, start: int, end: int) -> bool:
        """Structured logs hold one message in each line."""
        page = self._page
        index = page.index_at(end)
        return page.start_of(index) >= start and page.flat.startswith(b'{"', page.start_of(index))

    def _is_message(self, error: _Error, start: int, end: int) -> bool:
        """Source code and prose also say `ValueError:`, but not at the start of a line."""
        if error.unlisted and self._page.flat.startswith(b"Check", error.unlisted[0]):
            return False
        if self._page.flat[end - 1 : end] == b"(":
            return False
        return error.opened or _RAISED.match(self._page.sentence(start, end)) is not None

    def _events(self, windows: list[list[int]]) -> Iterator[tuple[int, int, Hit | str]]:
        flat = self._page.flat
        for low, high in windows:
            events: list[tuple[int, int, Hit | str]] = [(h.start, h.end, h) for h in hits(flat, low, high)]
            events += [(*match.span(), "opener") for match in _OPENER.finditer(flat, low, high)]
            for match in UNLISTED.finditer(flat, low, high):
                events.append((*match.span(), "check" if match[0] == b"Checkfailed" else "raise"))
            yield from sorted(events, key=lambda event: event[:2])

    def _finding(self, error: _Error, text: bytes, batch_size: int | None) -> Finding:
        page = self._page
        if error.listed:
            rule, message = error.listed.rule, page.sentence(error.listed.start, error.listed.end)
        else:
            assert error.unlisted is not None
            rule, message = unlisted(page, error.unlisted, error.start, None)
        finding = Finding(
            file=self._file,
            line=page.line_at(error.start),
            rule=rule,
            message=message,
            blame=rule.blame or "unknown",
            during_tuning=batch_size is not None or _TUNER.search(text) is not None,
        )
        if finding.breaks_context:
            finding.reason = _where_it_surfaced(text, batch_size)
            finding.advice = (
                _FIND_THE_RECORD if finding.during_tuning else f"{_FIND_THE_LAUNCH} {rule.advice}"
            )
        elif rule.fault == "missing_thread_binding":
            finding.reason = _unbound_function(text)
        return finding


def _windows(triggers: list[int], start: int, end: int) -> list[list[int]]:
    windows: list[list[int]] = []
    for trigger in triggers:
        if not windows or trigger - _NEAR > windows[-1][1]:
            windows.append([max(start, trigger - _NEAR), end])
        windows[-1][1] = min(end, trigger + _NEAR)
    return windows


def _positions(text: bytes, word: bytes) -> Iterator[int]:
    position = text.find(word)
    while position >= 0:
        yield position
        position = text.find(word, position + _NEAR // 2)


def _where_it_surfaced(text: bytes, batch_size: int | None) -> str:
    batch = f", within a batch of {batch_size} trials" if batch_size else ""
    if b"ModuleUnload" in text or b"moduleUnload" in text:
        place = f"It surfaced at module unload{batch}, after the faulting kernel had run. "
    elif b"::~" in text.replace(b"::~LogMessageFatal", b"") or b"__dealloc__" in text:
        place = f"It surfaced in a destructor{batch}, after the faulting kernel had run. "
    else:
        place = f"It surfaced{batch[1:]}. " if batch else ""
    return f"{place}The text names no schedule."


def _unbound_function(text: bytes) -> str:
    named = _FUNCTION.search(text)
    function = (named[1] or named[2]).decode() if named else "The function"
    if "winograd_weight_transform" in function:
        function = f"The Winograd weight transform ({function})"
    if _PARALLEL.search(text):
        return f"{function} has a CPU schedule (`parallel`) and was built for a GPU target."
    return f"{function} touches device memory outside any loop bound to threads."
