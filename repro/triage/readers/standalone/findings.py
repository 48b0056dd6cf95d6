"""One finding for each error outside any trial, however many times and ways it was printed."""

import re
from collections.abc import Iterator

from repro.compilers.diagnosis import normalize, rule_named
from repro.model.rule import Rule
from repro.triage.finding import Finding
from repro.triage.program_traits import traits_in
from repro.triage.readers.recognise import unlisted
from repro.triage.readers.standalone.blame import (
    blame_crash,
    blame_exception,
    explain_launch,
    explain_unbound,
    where_it_surfaced,
)
from repro.triage.readers.standalone.errors import STACK_BYTES, PrintedError, errors
from repro.triage.readers.standalone.marks import NEAR, exit_cause, marks
from repro.triage.rules import log_rules
from repro.triage.rules.order import FOLLOW_UPS, IN_A_FAILED_BUILD, SEEN_FROM_OUTSIDE
from repro.triage.rules.toolchain import COMPILE_FAILED
from repro.triage.text.page import Page

_TUNER = re.compile(
    rb"auto_scheduler|autotvm(?!:(?:Cannot|Oneor))|RPCServer|rpc/server|TimeEvaluator|RPCEndpoint"
    rb"|meta_schedule[/\\.:]{1,2}(?:tune|task_scheduler|runner|builder|search_strategy|\w{1,9}_integration"
    rb"|\w{1,40}Node::)"
)
_COUNTS = re.compile(rb"(?i)code|status|errors:")  # here the number decides whether it is an error
_FREEING = re.compile(rb"__dealloc__|__del__|[mM]oduleUnload")
_LOGGED = re.compile(r"\W?(?:ERROR|WARNING|CRITICAL|FATAL|\d{4}-\d\d-\d\d)|\S+\.(?:cc|h):\d+:")
_NVCC_WARNING = re.compile(rb"\.cu\(\d{1,9}\):warning")
_DEATHS = (*IN_A_FAILED_BUILD, *IN_A_FAILED_BUILD.values())
_SUMMARY = re.compile(r"(?:FAILED|ERROR) \S+\.py\b")  # pytest's, of what it has printed in full


class StandaloneErrors:
    def __init__(self, file: str, page: Page) -> None:
        self._file, self._page = file, page
        self._harmless: set[bytes] = set()  # texts, without digits, that held no error

    def within(self, start: int, end: int, batch_size: int | None) -> list[Finding]:
        letters = self._page.flat[start:end].translate(None, b"0123456789")
        if letters in self._harmless:
            return []
        found = list(errors(self._page, marks(self._page, start, end)))
        if not found and not _COUNTS.search(letters):
            self._harmless.add(letters)
        findings: list[Finding] = []
        forms: set[str] = set()  # in which the last finding has been printed
        reached = start
        for error, text in zip(found, self._texts(found, start, end), strict=True):
            finding, form = self._finding(error, text, batch_size), self._form(error)
            last = findings[-1] if findings and error.first.start - reached < STACK_BYTES else None
            reached = error.end
            if last and last.rule is COMPILE_FAILED and "abort" not in forms and finding.rule in _DEATHS:
                last.rule, last.message = IN_A_FAILED_BUILD.get(finding.rule, finding.rule), finding.message
                last.blame = last.rule.blame or "unknown"
            elif last and last.rule == finding.rule and form not in forms:
                if form == "traceback" and not last.during_tuning:
                    finding.line, findings[-1] = last.line, finding  # the traceback is more informative
                forms.add(form)
            elif not last or not (_is_consequence(finding, last) or self._is_from_cleanup(error, text, last)):
                findings.append(finding)
                forms = {form}
        return findings

    def _is_from_cleanup(self, error: PrintedError, text: bytes, last: Finding) -> bool:
        """Whether `error` was raised while the program freed its objects after the error `last`."""
        start = error.first.start
        if self._page.flat.find(b"Exceptionignoredin", max(0, start - NEAR), start) >= 0:
            return not last.is_vague
        is_same_fault = error.rule is last.rule and last.breaks_context
        return is_same_fault and not last.during_tuning and _FREEING.search(text) is not None

    def _form(self, error: PrintedError) -> str:
        """Return the form in which the error was printed. A repeat is a new error only in the same form."""
        if self._page.flat.find(b"):\\n", error.first.start, error.end) >= 0:
            return "repr"
        if error.opened:
            return error.first.kind
        return "logged" if _LOGGED.match(error.first.line) else "bare"

    def _texts(self, found: list[PrintedError], start: int, end: int) -> Iterator[bytes]:
        """Yield the flat text of each error, with the frames around its message."""
        for index, error in enumerate(found):
            until = found[index + 1].first.start if index + 1 < len(found) else end
            # A paste may start in the middle of the frames.
            since = max(
                found[index - 1].end if index else start, error.first.start - 8 * NEAR * (not error.opened)
            )
            yield self._page.flat[since : min(until, error.end + STACK_BYTES)]

    def _finding(self, error: PrintedError, text: bytes, batch_size: int | None) -> Finding:
        rule, message = self._rule(error)
        end = exit_cause(message) if error.first.kind == "error line" and error.listed is None else None
        rule, reason = end or (rule, "")
        flat, start = self._page.flat, error.first.start
        if rule in IN_A_FAILED_BUILD and _NVCC_WARNING.search(flat, max(0, start - 2 * NEAR), start):
            rule = IN_A_FAILED_BUILD[rule]  # the paste starts inside what the compiler printed
        finding = Finding(
            file=self._file,
            line=self._page.line_at(error.first.start),
            rule=rule,
            message=message,
            blame=rule.blame or "unknown",
            reason=reason,
            is_abort=error.first.kind == "abort",
            during_tuning=batch_size is not None or _TUNER.search(text) is not None,
            traits=traits_in(text),
            is_vague=end is None and _is_vague(error, message),
        )
        if rule.blame == "schedule" and "model" in finding.traits and rule.fault != "missing_thread_binding":
            finding.blame = "unknown"  # the user wrote no schedule, but may have chosen the target's limits
        is_unexplained = error.listed is None and end is None and rule.blame == "unknown"
        if finding.breaks_context:
            finding.reason = where_it_surfaced(text, batch_size)
        elif rule.fault == "missing_thread_binding":
            explain_unbound(finding, text)
        elif rule.fault == "resource_limit":
            explain_launch(finding, text)
        elif rule is log_rules.CRASH:
            blame_crash(finding, text)
        elif rule.fault == "compiler_error" or (is_unexplained and rule is not log_rules.INTERRUPTED):
            blame_exception(finding, text)
        return finding

    def _rule(self, error: PrintedError) -> tuple[Rule, str]:
        if error.listed and error.rule:
            return error.rule, error.listed.line
        if error.unlisted is None:
            return log_rules.CUT_OFF, self._page.excerpt(error.first.start, error.first.end)
        if error.unlisted.line.startswith("KeyboardInterrupt"):
            return log_rules.INTERRUPTED, error.unlisted.line
        if error.explanation:
            message = self._page.excerpt(error.explanation.start, error.explanation.end)
            return rule_named(normalize(message.removeprefix("Error message:")), "compiler_error"), message
        span = (error.unlisted.start, error.unlisted.end)
        return unlisted(self._page, span, error.first.start, None)


def _is_vague(error: PrintedError, message: str) -> bool:
    is_only_an_error_line = error.listed is None and error.first.kind in ("error line", "mention")
    has_check = error.unlisted is not None and error.unlisted.kind == "check"
    return (is_only_an_error_line and not has_check) or not error.has_message or bool(_SUMMARY.match(message))


def _is_consequence(finding: Finding, last: Finding) -> bool:
    if finding.rule in SEEN_FROM_OUTSIDE:
        return (
            last.breaks_context
            or last.fault == "compiler_crash"
            or (last.rule in SEEN_FROM_OUTSIDE and last.rule is not finding.rule)
        )
    if finding.rule is log_rules.CRASH:
        return not last.is_vague and last.message != finding.message
    is_clearer = finding.rule is not log_rules.ENDED_BADLY and last.is_vague
    return finding.rule in FOLLOW_UPS and last.rule is not finding.rule and not is_clearer
