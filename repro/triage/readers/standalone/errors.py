"""Grouping marks into errors: a traceback with its wrappers and chain, or a failed build's many lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from repro.model.rule import Rule
from repro.triage.readers.standalone.marks import NEAR, Mark, exit_cause, is_error_line
from repro.triage.rules import log_rules
from repro.triage.rules.order import DIAGNOSTICS, FOLLOW_UPS, IN_A_FAILED_BUILD
from repro.triage.rules.toolchain import COMPILE_FAILED
from repro.triage.text.page import Page

STACK_BYTES = 1 << 16
_SAME_ERROR = 1500  # flat bytes between two parts of one error
_NESTED = re.compile(rb"(?:Error|Exception|occurred|failed|RPCcall|\)|\d):(?:\\n|['\"]){0,3}$")
# The message is on a later line. A failed check also ends in a colon where it has none.
_WRAPPER = re.compile(r"(?!.*Check failed(?!.*ret == 0)).*(?::|---)$")
# What comes before "Error message:": a schedule's IR, or Java's frames, after which the message is repeated.
_QUOTED = re.compile(rb"(?P<ir>IRwithdiagnostic)|atorg\.apache\.tvm\.")
_SAID_IN_MANY_LINES = ("missing_thread_binding", "wrong_result")


@dataclass
class PrintedError:
    """The marks of one error. If it has neither `listed` nor `unlisted`, its message is cut off."""

    first: Mark
    end: int
    listed: Mark | None = None  # the best-ranked match of a rule
    unlisted: Mark | None = None
    last_listed: Mark | None = None
    explanation: Mark | None = None
    in_frames: bool = False  # a traceback or an abort has begun, and its exception is yet to come
    is_wrapper: bool = False  # the last line announces a message on a later one
    is_linked: bool = False  # another traceback is announced

    @property
    def opened(self) -> bool:
        return self.first.kind in ("traceback", "abort")

    @property
    def rule(self) -> Rule | None:
        return self.listed.hit.rule if self.listed and self.listed.hit else None

    @property
    def has_message(self) -> bool:
        return bool(self.listed or self.unlisted)

    def take(self, mark: Mark) -> None:
        self.end = max(self.end, mark.end)
        if mark.kind == "link":
            self.is_linked = True
        elif mark.kind == "explanation":
            self.explanation = mark
        elif mark.kind in ("traceback", "abort"):
            self.in_frames, self.is_linked, self.is_wrapper = True, False, False
        elif mark.hit:
            self.last_listed, self.is_wrapper = mark, _WRAPPER.match(mark.line) is not None
            if self.listed is None or self.listed.hit is None or mark.hit.rank < self.listed.hit.rank:
                self.listed = mark
        elif mark.kind == "error line":
            self.unlisted = self.unlisted or mark
        else:
            self.in_frames = self.is_linked = False
            self.is_wrapper = _WRAPPER.match(mark.line) is not None
            if mark.kind == "check" or self.unlisted is None or self.unlisted.kind != "check":
                self.unlisted = mark


def errors(page: Page, marks: Iterable[Mark]) -> Iterator[PrintedError]:
    error, searched = None, 0
    for mark in marks:
        if mark.kind == "explanation":
            quoted = _QUOTED.search(page.flat, max(searched, error.end), mark.start) if error else None
            searched = mark.start
            if error and quoted:
                error.take(mark if quoted["ir"] else mark._replace(kind="link"))
            continue
        if error is None or not _belongs(page, error, mark):
            if mark.kind == "link" or (mark.kind == "mention" and not is_error_line(mark.line)):
                continue
            if error:
                yield error
            error = PrintedError(mark, mark.end)
        error.take(mark)
    if error:
        yield error


def _belongs(page: Page, error: PrintedError, mark: Mark) -> bool:
    gap = mark.start - error.end
    if gap > STACK_BYTES or _json_line_between(page, error.end, mark.start):
        return False
    if error.rule is COMPILE_FAILED and mark.hit and mark.hit.rule in IN_A_FAILED_BUILD:
        return False
    if mark.kind == "error line" and not error.in_frames and exit_cause(mark.line):
        return False
    if mark.kind == "link" or (gap < NEAR and _same_line(page, error.end - 1, mark.start)):
        return True
    if mark.kind in ("traceback", "abort"):
        nested = _NESTED.search(page.flat, max(0, mark.start - 30), mark.start) is not None
        announced = error.is_linked or error.is_wrapper or (nested and mark.kind == "traceback")
        return (announced and gap < _SAME_ERROR) or (error.in_frames and not error.has_message)
    if error.in_frames and (error.listed is None or gap < _SAME_ERROR):
        return True
    if error.is_wrapper and gap < (_SAME_ERROR if error.listed is None else NEAR):
        return True
    if error.is_linked and gap < NEAR:
        return True
    if mark.kind == "raised":
        return False
    if mark.kind in ("error line", "mention"):
        is_a_build = error.rule is not None and error.rule.name in DIAGNOSTICS
        return gap < NEAR and (error.opened or is_a_build or "error line" in (error.first.kind, mark.kind))
    if mark.kind == "check":
        is_first_check = error.unlisted is not None and error.unlisted.kind != "check"
        return is_first_check and error.listed is None and gap < (_SAME_ERROR if error.opened else NEAR)
    return _continues(page, error, mark, gap)


def _continues(page: Page, error: PrintedError, mark: Mark, gap: int) -> bool:
    """Whether a rule's match, on a line that raises nothing itself, belongs to the error before it."""
    assert mark.hit is not None
    rule, last = mark.hit.rule, error.last_listed
    if last is None or last.hit is None:
        if rule is log_rules.ENDED_BADLY or rule is log_rules.CRASH:
            return False  # it would outrank the message that no rule lists
        # A compiler's errors come after the whole of the source.
        return rule.name in DIAGNOSTICS or gap < (_SAME_ERROR if error.opened else NEAR)
    if rule.name in DIAGNOSTICS and last.hit.rule.name in DIAGNOSTICS:
        return True
    if rule.fault == last.hit.rule.fault == "missing_thread_binding":
        return gap < _SAME_ERROR
    if page.flat[mark.start : mark.end] == page.flat[last.start : last.end]:
        return rule is log_rules.FAILURES_ELSEWHERE and gap < NEAR  # a logger and its parent both print it
    if rule.fault == last.hit.rule.fault and rule.fault in _SAID_IN_MANY_LINES:
        return gap < _SAME_ERROR
    alike = rule is last.hit.rule or (rule.fault == last.hit.rule.fault and rule.fault != "unknown")
    return gap < NEAR and (alike or rule in FOLLOW_UPS)


def _same_line(page: Page, earlier: int, later: int) -> bool:
    first, last = page.index_at(earlier), page.index_at(later)
    return all(page.continues(index) for index in range(first + 1, last + 1))


def _json_line_between(page: Page, start: int, end: int) -> bool:
    """Whether `end` is on a new line of JSON. A structured log has one message in each line."""
    head = page.start_of(page.index_at(end))
    return head >= start and page.flat.startswith(b'{"', head)
