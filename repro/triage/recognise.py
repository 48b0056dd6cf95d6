"""Finding the diagnosis table's messages in text that has lost its white space."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from repro.diagnose.gist import gist
from repro.diagnose.rule import Rule
from repro.diagnose.table import RULES, rule_named
from repro.triage.finding import Phase
from repro.triage.log_rules import LOG_RULES
from repro.triage.text.page import Page

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]| [*+?]?|.", re.DOTALL)
_LITERAL = re.compile(r"(?:[\w:/-](?![*?{]))+")
_ADDRESS = re.compile(rb"0x[0-9a-f]{4,}")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_ENDS_BYTES = 1 << 14  # a message is at one end of its stack trace

# An error that no rule lists. Old tracebacks name the exception before the stack and again after it.
UNLISTED = re.compile(rb"Checkfailed|(?:Error|Exception)[:(](?!['\"]?Traceback)")
_FROM_TVM = re.compile(rb"Checkfailed|TVMError|InternalError|ScheduleError|DiagnosticError")
_FROM_A_RUNTIME = re.compile(
    rb"CUDA(?:Error|Launch|:)|cudaSuccess|RPCError|RPCCode|src/runtime/|OpenCLError|[Ss]ocket|ret==0"
)


class Hit(NamedTuple):
    start: int
    end: int
    rank: int  # the lower wins
    rule: Rule


class _Phrase(NamedTuple):
    """One alternative of a rule's pattern. It is compiled only once its literal start is seen."""

    literal: bytes
    pattern: bytes
    rank: int
    rule: Rule


def _phrases(rank: int, rule: Rule) -> Iterator[_Phrase]:
    current, depth = "", 0
    for token in [*_TOKEN.findall(rule.pattern or ""), "|"]:
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            literal = _LITERAL.match(current)
            yield _Phrase(literal[0].encode() if literal else b"", current.encode(), rank, rule)
            current = ""
        elif token[0] != " " and token != r"\b":
            current += token


_PHRASES = [
    phrase
    for rank, rule in enumerate((*RULES.values(), *LOG_RULES))
    if rule.pattern
    for phrase in _phrases(rank, rule)
]
_PHRASES_SEEN: dict[int, list[_Phrase]] = {}


def hits(flat: bytes, start: int, end: int) -> list[Hit]:
    """Every listed message in start..end, in the order of the text."""
    text = flat[start:end]
    return sorted(
        (
            Hit(start + match.start(), start + match.end(), rank, rule)
            for _, pattern, rank, rule in _phrases_in(text)
            for match in re.finditer(pattern, text)
        ),
        key=lambda hit: hit[:3],
    )


def recognise(page: Page, start: int, end: int, phase: Phase | None) -> tuple[Rule, str] | None:
    """The rule for the one error in start..end, and the line that says it."""
    spans = [(start, end)]
    if end - start > 2 * _ENDS_BYTES:
        spans = [(start, start + _ENDS_BYTES), (end - _ENDS_BYTES, end)]
    if found := [hit for span in spans for hit in hits(page.flat, *span)]:
        best = min(found, key=lambda hit: hit.rank)
        return best.rule, page.sentence(best.start, best.end)
    if marks := [mark for span in spans for mark in UNLISTED.finditer(page.flat, *span)]:
        mark = next((mark for mark in reversed(marks) if mark[0] == b"Checkfailed"), marks[-1])
        return unlisted(page, mark.span(), start, phase)
    return None


def unlisted(page: Page, span: tuple[int, int], error_start: int, phase: Phase | None) -> tuple[Rule, str]:
    """A rule named after the message at `span`, so that trials with the same one are grouped."""
    message = page.sentence(*span)
    nearby = page.flat[max(error_start, span[0] - 100) : span[1]] + "".join(message.split()).encode()
    compiling = phase == "build" or (
        phase is None and bool(_FROM_TVM.search(nearby)) and not _FROM_A_RUNTIME.search(nearby)
    )
    return _rule_after(message, compiling), message


@lru_cache(maxsize=1024)
def _rule_after(message: str, compiling: bool) -> Rule:
    return rule_named(gist(message), "compiler_error" if compiling else "unknown")


def _phrases_in(text: bytes) -> list[_Phrase]:
    """Most errors in a log differ from an earlier one only in numbers and addresses."""
    key = hash(_ADDRESS.sub(b"0x", text).translate(_DIGITS_TO_ZERO))
    if key not in _PHRASES_SEEN:
        if len(_PHRASES_SEEN) > 1 << 14:
            _PHRASES_SEEN.clear()
        _PHRASES_SEEN[key] = [p for p in _PHRASES if p.literal in text and re.search(p.pattern, text)]
    return _PHRASES_SEEN[key]
