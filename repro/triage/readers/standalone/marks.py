"""Finding the places in a text that report an error, leaving out quoted source and harmless warnings."""

import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

from repro.model.rule import Rule
from repro.triage.readers.recognise import LITERALS, Hit, hits
from repro.triage.rules import log_rules
from repro.triage.rules.machine import INSTALLATION_RULES
from repro.triage.text.page import Page, flatten

_SOURCE = re.compile(
    r"(?:(?:-*> ?)?\d{1,6} |> )?(?:raise [\w(]|assert\b|(?:el)?if\b.*[:{]$|if ?\(|except\b|case [\w:]+:"
    r"|return [\w(\"]|throw \w|(?:class|def) \w+[(:]|# ?(?:error|define|if|include)\b(?!:)|//|/\*|f?printf?\("
    r"|\w*CHECK\w*\(|LOG\(|<< |logg(?:er|ing)\.\w+\(|with pytest\.|\w+ ?\+?= ?f?[\"']"
    r"|f\"|\"[^\"]* \"$|sys\.(?:exit|std\w+\.write)\(|std::c(?:err|out) |[\w:]+\([\w:]*\) << )"
)
_WARNING = re.compile(r"(?i:warn(?:ing)?\b)|(?:^|: )W(?:\d{4})? ")
_NOTICE = re.compile(r"(?i:warn(?:ing)?\b)|(?:^|: )[WI](?:\d{4})? |\b(?:INFO|DEBUG)\b")
_MEASURED = re.compile(
    r"(?i)\b(?:max|maximum|min|mean|average|avg|abs|absolute|rel|relative|standard|squared|rms|l2|total|no)"
    r"[ _.-]errors?\b"
)
_NONE_OF_THEM = re.compile(r"(?:failed|SUMMARY|elements): 0\b(?!\.)|(?<![\w.:])0 failed")
_REPORTS_ERROR = re.compile(
    r"(?i:(?<![\w-])(?:error|fatal)(?: #?[A-Z]{0,4}\d[\w-]{0,9})? ?[:!] ?(?!nan\b|none\b|null\b|false\b|ok\b"
    r"|n/a|success))[A-Za-z'\"`/]"
    r"|\w(?:Error|Exception)(?:: \S|\(b?['\"])|^(?:[\w.]*[a-z])(?:Error|Exception)$"
    r"|(?:^|[\s\[:|-])(?:ERROR|FATAL|CRITICAL)[\]:| -]+\S|^FAILED \S+::"
    r"|\b(?:CUDA|HIP|ROCM|OpenCL|Vulkan|Metal|cuDNN|cuBLAS|NCCL|RPC|LLVM) ?(?i:error)\b(?! ?(?i:check|handl"
    r"|rate|count))|\b(?:CUDA|NVRTC|VK|HSA_STATUS)_ERROR_[A-Z]|\b(?:cuda|hip)Error(?!CudartUnloading)[A-Z]"
    r"|_STATUS_(?:\w*(?:FAIL|ERROR)|NOT_|BAD_|INVALID_|ARCH_)"
    r"|\bfailed (?:with|to)\b|(?:^|: |\] )(?:Failed to|Cannot|Unable to) (?!find (?:config|tun))\w"
    r"|\b(?:[Aa]ssertion .*|[Cc]ompilation |[Bb]uild |[Ll]aunch |\w\(\) )failed\b|\bfailed assertion"
    r"|: Assertion `|^[\w.]*\.(?:errors?|exc|exceptions)\.[A-Z]\w*: "
    r"|^Error (?:in|while|during|when|at|\w+ing)\b(?! handling|.*[:=] ?[-+]?[\d.]+(?:e-?\d+)?%?$)"
    r"|An exception occurred|\bpanicked at|^Killed(?:: 9)?$|\d Killed[: ]|(?:^zsh:|\d) killed "
    r"|command not found|core dumped"
    r"|\bexit(?:ed with)? (?:code|status):? (?:-?[1-9]|0x[cC])"
    r"|(?i:(?:exit|return) ?code ?[:=] ?)(?:-[1-9]|13\d\b|322\d{7}|0x[cC])"
)


def _is_source(line: str) -> bool:
    """Whether a line is code, which may quote an error without being one."""
    return _SOURCE.match(line) is not None


def _counts_none(line: str) -> bool:
    """Whether a line counts zero failures, as "failed: 0" does."""
    return _NONE_OF_THEM.search(line) is not None


def is_error_line(line: str) -> bool:
    """Whether a line plainly reports an error, as opposed to measuring one or warning of one."""
    found = _REPORTS_ERROR.search(line)
    return not (
        found is None
        or _is_source(line)
        or line.startswith(("# ", "Note: "))
        or _NOTICE.search(line, 0, found.end())
        or _counts_none(line)
        or _MEASURED.search(line, 0, found.end())
    )


_STATUS = re.compile(
    r"(?i)(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return ?code) ?[:=]? ?(0x[0-9a-f]{8}|-?\d{1,10})\b"
)
_KILLED = re.compile(r"^Killed(?:: 9)?$|\d Killed(?::| |$)|^(?:zsh:|\[\d+\] +\d+) killed ")
_SIGNALS = {
    4: (log_rules.CRASH, "SIGILL"),
    6: (log_rules.ENDED_BADLY, "SIGABRT"),
    7: (log_rules.CRASH, "SIGBUS"),
    8: (log_rules.CRASH, "SIGFPE"),
    9: (log_rules.KILLED, "SIGKILL"),
    11: (log_rules.CRASH, "SIGSEGV"),
}
_WINDOWS_STATUSES = {
    0xC0000005: (log_rules.CRASH, "an access violation"),
    0xC000001D: (log_rules.CRASH, "an illegal instruction"),
    0xC0000094: (log_rules.CRASH, "a division by zero"),
    0xC00000FD: (log_rules.CRASH, "a stack overflow"),
    0xC0000374: (log_rules.CRASH, "a corrupted heap"),
    0xC0000409: (log_rules.ENDED_BADLY, "an abort"),
    0xC000013A: (log_rules.INTERRUPTED, "Ctrl-C"),
}


def exit_cause(line: str) -> tuple[Rule, str] | None:
    """Return the rule for a line that says how a process died and what its status means, or None."""
    if _KILLED.search(line):
        return log_rules.KILLED, ""
    if (found := _STATUS.search(line)) is None:
        return None
    status = int(found[1], 16 if found[1][:2].lower() == "0x" else 10)
    # Windows' statuses are printed both signed and unsigned.
    if (unsigned := status % (1 << 32)) in _WINDOWS_STATUSES:
        rule, meaning = _WINDOWS_STATUSES[unsigned]
        return rule, f"On Windows that status, 0x{unsigned:08X}, means {meaning}."
    # Python negates a signal's number, and a shell adds 128.
    if (signal := -status if status < 0 else status - 128) in _SIGNALS:
        rule, name = _SIGNALS[signal]
        return rule, f"That status means {name}."
    return None


T = TypeVar("T")
Kind = Literal[
    "traceback",  # its first line
    "abort",  # C++'s "terminate called"
    "link",  # says that the next traceback is of the same error
    "raised",  # a line that starts with an exception's name
    "mention",  # an exception's name further along a line
    "explanation",  # why a primitive refused, which follows the whole of the IR
    "check",  # TVM's "Check failed"
    "listed",  # a match of a rule's pattern
    "error line",  # any other line that reports an error
]


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind
    line: str = ""
    hit: Hit | None = None


NEAR = 250  # flat bytes: about one message

_WORDS = (
    *(b"error", b"exception", b"fail", b"fatal", b"terminat", b"traceback", b"invalid", b"illegal"),
    *(b"cannot", b"unable", b"notfound", b"critical", b"panic", b"killed", b"dumped", b"exit", b"timeout"),
    *(b".exc.", b"_status_", b"what()", b"assertion", b"returncode"),
)
# Only text near one of these is matched, and every listed message holds one.
_TRIGGERS = (*_WORDS, *{text.lower() for text in LITERALS if not any(w in text.lower() for w in _WORDS)})
_FRAMING: dict[Kind, re.Pattern[bytes]] = {
    "traceback": re.compile(rb"Traceback\((?:mostrecentcalllast|innermostlast)\)"),
    "abort": re.compile(rb"terminat(?:ecalled|ing(?:dueto|with)uncaught)"),
    "explanation": re.compile(rb"Errormessage:"),
    "link": re.compile(
        rb"Duringhandlingoftheabove|Causedby:|Theaboveexceptionwasthe|Original(?=Traceback|exception)"
    ),
}
_CHECK = re.compile(rb"Checkfailed|Assertfail:")
_EXCEPTION = re.compile(rb"(?:Error|Exception|what\(\)):(?![:'\"]?Traceback|:)")
_ERROR_WORD = re.compile(
    rb"error[#A-Z\d-]{0,10}[:!](?![-+]?\.?\d)|Error|ERROR|FATAL|[Ff]atal|CRITICAL|[Ff]ailed"
    rb"|FAILED|Assertion|occurred|panicked|[Kk]illed|Cannot|Unableto|notfound|dumped"
    rb"|[Ee]xit(?:ed|[Cc]ode|status)|EXITCODE|returncode|_STATUS_|[A-Z]error|\.(?:errors?|exc|exceptions)\.[A-Z]"
)

_PREFIX = r"(?:\[[\d:]+\] )?(?:\S+:\d+: )?(?:E +)?"
_RAISED = re.compile(r"what\(\):|" + _PREFIX + r"(?:[\w.$]*\w)?(?:Error|Exception)\w{0,20}:(?: |$)")
_LAST_LINE = re.compile(
    rb"\s{0,20}(?:E +)?(?:socket\.\w{1,20}|(?:\w{1,60}\.){1,9}[A-Z]\w{1,60}(?=: )|[\w.]{0,200}"
    rb"(?:Error|Exception|Interrupt|SystemExit|Resources|Iteration|Empty|Timeout|Warning))(?::|\s*$)"
)
_MANY_IN_A_LINE = 20
_FRAMES = 2000  # lines of one traceback


def marks(page: Page, start: int, end: int) -> Iterator[Mark]:
    """Return the marks in start..end, in the order of the text."""
    lower = page.flat[start:end].lower()
    triggers = sorted(start + at for word in _TRIGGERS if word in lower for at in _positions(lower, word))
    found = [mark for low, high in _windows(triggers, start, end) for mark in _marks_in(page, low, high)]
    tracebacks = [mark.start for mark in found if mark.kind == "traceback"]
    for opening, following in zip(tracebacks, [*tracebacks[1:], end], strict=False):
        found += _last_line(page, opening, following)
    return iter(sorted(found, key=lambda mark: (mark.start, mark.kind != "raised", mark.end)))


def _marks_in(page: Page, low: int, high: int) -> Iterator[Mark]:
    flat = page.flat
    for kind, pattern in _FRAMING.items():
        yield from (Mark(*match.span(), kind) for match in pattern.finditer(flat, low, high))
    handled = set()  # lines that have a mark, or are source
    for mark in _messages_in(page, low, high):
        handled.add(page.index_at(mark.start))
        if not _is_source(mark.line):
            yield mark
    for match in _ERROR_WORD.finditer(flat, low, high):
        if (index := page.index_at(match.start())) not in handled:
            handled.add(index)
            if is_error_line(line := page.excerpt(*match.span())):
                yield Mark(*match.span(), "error line", line)


def _messages_in(page: Page, low: int, high: int) -> Iterator[Mark]:
    for hit in _thinned(page, hits(page.flat, low, high), attrgetter("start")):
        line = page.excerpt(hit.start, hit.end)
        is_harmless = hit.rule in INSTALLATION_RULES and _WARNING.search(line)
        if not is_harmless and not (hit.rule.fault == "wrong_result" and _counts_none(line)):
            yield Mark(hit.start, hit.end, "listed", line, hit)
    for match in _thinned(page, _CHECK.finditer(page.flat, low, high), re.Match.start):
        yield Mark(*match.span(), "check", page.excerpt(*match.span()))
    for match in _thinned(page, _EXCEPTION.finditer(page.flat, low, high), re.Match.start):
        line, head = page.excerpt(*match.span()), page.start_of(page.index_at(match.start()))
        if _RAISED.match(line) and not line.startswith(("Error:", "Exception: ignored")):
            # From the start of its line, so that it comes before whatever else the line says.
            heads = low <= head > match.start() - NEAR and page.flat.startswith(
                flatten(line[:20].encode()), head
            )
            yield Mark(head if heads else match.start(), match.end(), "raised", line)
        else:
            yield Mark(*match.span(), "mention", line)


def _thinned(page: Page, found: Iterable[T], start_of: Callable[[T], int]) -> Iterator[T]:
    """Yield the matches, but only a sample of those on a line with many, as quoting from it is slow."""
    line, count, last = -1, 0, 0
    for each in found:
        index = page.index_at(start := start_of(each))
        line, count = index, count + 1 if index == line else 0
        if count < _MANY_IN_A_LINE or start - last > NEAR // 2:
            last = start
            yield each


def _last_line(page: Page, opening: int, following: int) -> Iterator[Mark]:
    """Yield the exception that ends a traceback if `_EXCEPTION` misses it, as when it has no message."""
    first = page.index_at(opening) + 1
    for index in range(first, min(first + _FRAMES, page.index_at(following - 1) + 1)):
        line = page.lines[index]
        if (named := _LAST_LINE.match(line)) and not page.continues(index):
            start, end = page.start_of(index), min(following, page.start_of(index + 1))
            if not named[0].endswith((b"Error:", b"Exception:")):
                yield Mark(start, min(end, start + NEAR), "raised", page.excerpt(start, start + 1))
            return


def _windows(triggers: list[int], start: int, end: int) -> list[list[int]]:
    windows: list[list[int]] = []
    for trigger in triggers:
        if not windows or trigger - NEAR > windows[-1][1]:
            windows.append([max(start, trigger - NEAR), end])
        windows[-1][1] = min(end, trigger + NEAR)
    return windows


def _positions(text: bytes, word: bytes) -> Iterator[int]:
    position = text.find(word)
    while position >= 0:
        yield position
        position = text.find(word, position + NEAR // 2)
