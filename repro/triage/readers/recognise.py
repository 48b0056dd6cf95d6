"""Matching the rules' patterns against flat text, which has no white space."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from repro.compilers.diagnosis import normalize, rule_named
from repro.model.rule import Rule
from repro.triage.finding import Phase
from repro.triage.rules.order import ALSO_WORDED, IN_A_FAILED_BUILD, RANKED
from repro.triage.rules.toolchain import COMPILE_FAILED
from repro.triage.text.page import Page

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]+\}| [*+?]?|.", re.DOTALL)
_PLAIN = re.compile(r"[A-Za-z_:/'`=,;<>-]|\\[^\w]")  # no digit, as _phrases_in forgets them
_ADDRESS = re.compile(rb"0x[0-9a-f]{4,}")
_ENDS_BYTES = 1 << 14  # a message is at one end of its stack trace

UNRECOGNISED = "Read the message, and the lines around it in the log."
# An error that no rule matches. Old tracebacks name the exception before the stack and again after it.
UNLISTED = re.compile(rb"Checkfailed|Assertfail:|(?:Error|Exception)[:(](?!['\"]?Traceback)")
_FROM_TVM = re.compile(rb"Checkfailed|TVMError|InternalError|ScheduleError|DiagnosticError|LLVMERROR")
_FROM_THE_SYSTEM = re.compile(
    r"\b(?:FileNotFound|Permission|OS|Memory|Connection\w{0,9}|BrokenPipe|URL|HTTP)Error\b"
)
_FROM_A_RUNTIME = re.compile(
    rb"CUDA(?:Error|Launch|:)|cudaSuccess|RPCError|RPCCode|src/runtime/|(?:OpenCL|Vulkan|HIP)Error|[Ss]ocket"
    rb"|ret==0|ROCMHIP|_STATUS_|Assertfail:|cudaError[A-Z]|_ERROR_[A-Z]"
)


class Hit(NamedTuple):
    start: int
    end: int
    rank: int  # the lower wins
    rule: Rule


class _Phrase(NamedTuple):
    """One alternative of a rule's pattern. It is compiled only once its literal is seen."""

    literal: bytes  # the longest text that every match holds
    pattern: bytes
    rank: int
    rule: Rule


def _phrases(rank: int, rule: Rule, pattern: str) -> Iterator[_Phrase]:
    """Split `pattern` into its top-level alternatives, rewritten to match flat text."""
    current, literals, depth = "", [""], 0
    for token in [*_TOKEN.findall(pattern), "|"]:
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            yield _Phrase(max(literals, key=len).encode(), current.encode(), rank, rule)
            current, literals = "", [""]
        elif token[0] != " " and token != r"\b":
            current += token
            if depth == 0 and _PLAIN.fullmatch(token):
                literals[-1] += token[-1]
            else:
                if token[0] in "*?{":
                    literals[-1] = literals[-1][:-1]
                literals.append("")


_PHRASES = [
    phrase
    for rank, rule in enumerate(RANKED)
    for pattern in (rule.pattern, ALSO_WORDED.get(rule.name))
    if pattern
    for phrase in _phrases(rank, rule, pattern)
]
LITERALS = tuple(phrase.literal for phrase in _PHRASES)
_PHRASES_SEEN: dict[int, list[_Phrase]] = {}


def hits(flat: bytes, start: int, end: int) -> list[Hit]:
    """Return every match of a rule in start..end, in the order of the text."""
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
    """Return the rule for the one error in start..end and its message, or None if there is no error."""
    spans = [(start, end)]
    if end - start > 2 * _ENDS_BYTES:
        spans = [(start, start + _ENDS_BYTES), (end - _ENDS_BYTES, end)]
    if found := [hit for span in spans for hit in hits(page.flat, *span)]:
        best = min(found, key=lambda hit: hit.rank)
        if best.rule is COMPILE_FAILED:
            for hit in found:
                if hit.rule in IN_A_FAILED_BUILD and hit.start > best.start:
                    return IN_A_FAILED_BUILD[hit.rule], page.excerpt(hit.start, hit.end)
        return best.rule, page.excerpt(best.start, best.end)
    if marks := [mark for span in spans for mark in UNLISTED.finditer(page.flat, *span)]:
        mark = next((mark for mark in reversed(marks) if mark[0] == b"Checkfailed"), marks[-1])
        return unlisted(page, mark.span(), start, phase)
    return None


def unlisted(page: Page, span: tuple[int, int], error_start: int, phase: Phase | None) -> tuple[Rule, str]:
    """Return a rule named by the normalized message at `span`, and the message as printed."""
    message = page.excerpt(*span)
    nearby = page.flat[max(error_start, span[0] - 100) : span[1]] + "".join(message.split()).encode()
    compiling = phase == "build" or (
        phase is None and bool(_FROM_TVM.search(nearby)) and not _FROM_A_RUNTIME.search(nearby)
    )
    return _rule_for_message(message, compiling), message


@lru_cache(maxsize=1024)
def _rule_for_message(message: str, compiling: bool) -> Rule:
    name = normalize(message)
    if _FROM_THE_SYSTEM.search(message):
        advice = "Check the file, program or connection that the message and the last frame name."
        return Rule(name, "unknown", name, advice, blame="environment")
    rule = rule_named(name, "compiler_error" if compiling else "unknown")
    return replace(rule, remedy=UNRECOGNISED) if rule.fault == "unknown" and rule.title == name else rule


def _phrases_in(text: bytes) -> list[_Phrase]:
    """Return the phrases whose literal is in `text`. Cached, as most errors differ only in numbers."""
    key = hash(_ADDRESS.sub(b"0x", text).translate(None, b"0123456789"))
    if key not in _PHRASES_SEEN:
        if len(_PHRASES_SEEN) > 1 << 14:
            _PHRASES_SEEN.clear()
        _PHRASES_SEEN[key] = [p for p in _PHRASES if p.literal in text]
    return _PHRASES_SEEN[key]
