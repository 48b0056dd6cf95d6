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


def _flat_alternatives(pattern: str) -> Iterator[re.Pattern[bytes]]:
    """Each starts with a literal, which the regex engine finds many times faster than a choice."""
    current, depth = "", 0
    for token in [*_TOKEN.findall(pattern), "|"]:
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            yield re.compile(current.encode())
            current = ""
        elif token[0] != " " and token != r"\b":
            current += token


_PATTERNS = [
    (pattern, rank, rule)
    for rank, rule in enumerate((*RULES.values(), *LOG_RULES))
    if rule.pattern
    for pattern in _flat_alternatives(rule.pattern)
]


def hits(flat: bytes, start: int, end: int) -> list[Hit]:
    """Every listed message in start..end, in the order of the text."""
    text = flat[start:end]
    return sorted(
        (
            Hit(start + match.start(), start + match.end(), rank, rule)
            for pattern, rank, rule in _patterns_in(text)
            for match in pattern.finditer(text)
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
        return unlisted(page, mark.start(), mark.end(), phase)
    return None


def unlisted(page: Page, start: int, end: int, phase: Phase | None) -> tuple[Rule, str]:
    """A rule named after the message at start..end, so that trials with the same one are grouped."""
    message = page.sentence(start, end)
    nearby = page.flat[max(0, start - 100) : end] + "".join(message.split()).encode()
    compiling = phase == "build" or (
        phase is None and bool(_FROM_TVM.search(nearby)) and not _FROM_A_RUNTIME.search(nearby)
    )
    return _rule_after(message, compiling), message


@lru_cache(maxsize=1024)
def _rule_after(message: str, compiling: bool) -> Rule:
    return rule_named(gist(message), "compiler_error" if compiling else "unknown")


def _patterns_in(text: bytes) -> list[tuple[re.Pattern[bytes], int, Rule]]:
    """Most errors in a log differ from an earlier one only in numbers and addresses."""
    key = hash(_ADDRESS.sub(b"", text).translate(_DIGITS_TO_ZERO))
    if key not in _SEEN:
        if len(_SEEN) > 1 << 14:
            _SEEN.clear()
        _SEEN[key] = [entry for entry in _PATTERNS if entry[0].search(text)]
    return _SEEN[key]


_SEEN: dict[int, list[tuple[re.Pattern[bytes], int, Rule]]] = {}
