"""A verdict as plain text, for the terminal and for pytest's reports."""

from collections.abc import Sequence

from repro.model.kernel import Kernel
from repro.model.verdict import Access, CellResult, Verdict
from repro.render.text import printable

_MESSAGE_LINES = 8
_CONTEXT_LINES = 3
_LINE_WIDTH = 220  # TVM's index expressions can run to thousands of characters


def headline(verdict: Verdict) -> str:
    """One line: the outcome, with the fault's signature or the reason."""
    if verdict.outcome == "fault":
        return printable(f"FAULT {verdict.signature}")
    if verdict.outcome == "pass":
        return f"PASS on the {verdict.executor} executor, against the {verdict.reference} reference"
    return printable(f"{verdict.outcome.replace('_', ' ').upper()} {verdict.reason}")


def details(verdict: Verdict, kernel: Kernel | None = None) -> str:
    """The labelled rows under the headline. With `kernel`, they quote the source lines at fault."""
    evidence = verdict.evidence
    rows: list[tuple[str, str]] = []
    if verdict.outcome == "fault":
        message = evidence.message.splitlines()
        rows += [("stage", str(verdict.stage)), ("blame", str(verdict.blame))]
        if verdict.cause or verdict.no_cause:
            rows.append(("cause", _cause_in_words(verdict)))
        rows.append(("error", "\n".join(message[:_MESSAGE_LINES] + ["…"] * (len(message) > _MESSAGE_LINES))))
    rows += [("access", describe_access(access)) for access in evidence.accesses]
    rows += [("note", note) for note in evidence.notes if verdict.outcome != "rejected"]
    rows += [("inputs", "; ".join(verdict.inputs))] * bool(verdict.inputs)
    rows += [("untried", gap) for gap in verdict.unexercised if verdict.outcome == "pass"]
    rows += [("unsound", rule) for rule in verdict.unsound]
    if kernel is not None and evidence.source_line is not None:
        lines = {evidence.source_line, *(access.line for access in evidence.accesses if access.line)}
        rows.append(("source", source_in_context(kernel.source, lines)))
    if verdict.advice:
        rows.append(("advice", verdict.advice))
    if verdict.cells:
        rows.append(("matrix", "\n".join(map(describe_cell, verdict.cells))))
    if verdict.ran_on:
        facts = {"executor": verdict.executor, **verdict.ran_on}
        rows.append(("ran on", ", ".join(f"{name} {value}" for name, value in facts.items())))
    return printable("\n".join(f"  {label:<8}" + text.replace("\n", "\n" + " " * 10) for label, text in rows))


def _cause_in_words(verdict: Verdict) -> str:
    if (cause := verdict.cause) is None:
        return f"not found: {verdict.no_cause}"
    step = f", step {cause.step}" if cause.step else ""
    culprit = cause.name if cause.name == cause.kind else f"the {cause.kind} {cause.name}{step}"
    detail = "" if cause.detail in verdict.evidence.message else f"\n{cause.detail}"
    return f"{culprit} ({cause.damage}){detail}"


def describe_access(access: Access) -> str:
    parts = [
        f"{access.width}-byte {access.kind}" if access.width else access.kind,
        " ".join(filter(None, ("of", access.space, access.buffer or "memory"))),
        f"at byte offset {access.offset}" if access.offset is not None else None,
        f"by block {access.block}, thread {access.thread}" if access.thread else None,
        f"on line {access.line}" if access.line else None,
    ]
    return " ".join(filter(None, parts))


def describe_cell(cell: CellResult) -> str:
    if cell.outcome == "fault":
        result = f"{cell.fault}, {cell.failures} of {cell.runs} runs"
    else:
        result = f"not checked: {cell.reason}" if cell.outcome == "not_checked" else cell.outcome
    return f"{f'{cell.start}:{cell.parent}':<17} {result}"


def source_in_context(source: str, marked: set[int]) -> str:
    """The marked lines, counted from 1, with their neighbours."""
    shown: list[str] = []
    previous = None
    for number, line in enumerate(source.split("\n"), 1):
        if any(abs(number - mark) <= _CONTEXT_LINES for mark in marked):
            if previous is not None and previous != number - 1:
                shown.append("   …")
            text = line if len(line) <= _LINE_WIDTH else f"{line[:_LINE_WIDTH]}…"
            shown.append(f"{'>' if number in marked else ' '}{number:>4} | {text}")
            previous = number
    return "\n".join(shown)


def matrix_worth_showing(cells: Sequence[CellResult]) -> bool:
    """Whether the cells that ran differ, or a fault comes and goes, for a reason that concerns this kernel.

    A fork after CUDA's initialisation fails for every kernel, so that failure does not count.
    """
    ran = [cell for cell in cells if cell.outcome != "not_checked" and cell.fault != "init_after_fork"]
    is_flaky = any(0 < cell.failures < cell.runs for cell in ran)
    return is_flaky or len({(cell.outcome, cell.fault) for cell in ran}) > 1
