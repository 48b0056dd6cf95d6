"""A verdict as plain text, for the terminal and for pytest's reports."""

import re
from collections.abc import Sequence

from repro.model.cause import ADDS_OVERFLOW, NEGATIVE_BASE, NOT_WRAPPED, WRONG_ELEMENTS
from repro.model.kernel import Kernel
from repro.model.verdict import Access, CellResult, Verdict
from repro.render.text import printable

_MESSAGE_LINES = 8
_CONTEXT_LINES = 3
_LINE_WIDTH = 220  # TVM's index expressions can run to thousands of characters
_WHILE = {
    "schedule": "while the schedule was applied",
    "lower": "while TVM lowered the function",
    "compile": "while the generated source was compiled",
    "init": "while CUDA was initialised",
    "load": "while the kernel was loaded",
    "launch": "while the kernel ran",
    "compare": "in the kernel's output",
}
_WHOSE = {
    "compiler": "compiler (not your schedule)",
    "schedule": "schedule (a mistake in the schedule or the function)",
    "environment": "environment (the machine or its set-up)",
    "unknown": "unknown (nothing shows whose mistake it is)",
}
_REFERENCES = {
    "numpy": "its output matches NumPy's",
    "unscheduled": "its output matches the unscheduled function's",
    "stored": "its output matches the stored one",
    "framework": "its output matches the framework's",
}
_CAUSE_OF_ERROR = re.compile(r"(?m)^.*(?:Error message:|what\(\):|\): error:).*")
# These phrases are part of the titles that campaigns store, so they never change.
DAMAGE_IN_WORDS = {
    "undefined-variable": "uses a variable or buffer where nothing defines it",
    "types-mixed": "joins values of two types in one operation",
    "stray-annotation": "leaves an annotation on a buffer that it does not fit",
    "variable-extent": "gives a vectorised or unrolled loop a variable extent",
    "foreign-call": "emits a call that CUDA does not have",
    "thread-extents-differ": "binds one thread axis with two extents",
    "undeclared-access": "makes blocks that declare none of their reads and writes",
    "oversized-buffer": "makes a buffer larger than its whole tensor",
    "write-outside": "writes outside a buffer",
    "read-outside": "reads outside a buffer",
    "misaligned-copy": "emits a misaligned asynchronous copy",
    "misaligned-read": "emits a misaligned vector load",
    "misaligned-write": "emits a misaligned vector store",
    "divergent-barrier": "leaves a barrier that only some threads reach",
    "copy-in-flight": "lets a tile be used while its copy is in flight",
    "shared-race": "leaves a race on shared memory",
    "global-race": "leaves a race on global memory",
    "unset-output": "computes the output from memory that nothing wrote",
    "wrong-output": "gives a wrong output",
    "wrong-address": "computes an address outside its buffer",
    WRONG_ELEMENTS: "reads, writes or computes the wrong elements",
    "misaligned-fragment": "misaligns a wmma load or store",
    ADDS_OVERFLOW: "rewrites integer arithmetic so that it overflows",
    NEGATIVE_BASE: "makes NaN of a negative number to a whole power",
    NOT_WRAPPED: "does not wrap arithmetic on 8 and 16 bits",
    "packed-int8-lanes": "packs gathered int8 lanes into one integer",
    "select-by-top-bit": "selects vector lanes by a condition whose top bit is clear",
    "dynamic-shared-as-private": "gives each work-item its own copy of a shared.dyn buffer",
    "cast-loses-address-space": "casts a pointer to a type with no address space",
    "refuses-the-schedule": "refuses the schedule",
    "unsound-schedule": "makes the schedule unsound",
}


def headline(verdict: Verdict) -> str:
    """Return one line with the outcome, and what went wrong or why nothing was checked."""
    if verdict.outcome == "pass":
        matches = _REFERENCES.get(str(verdict.reference), "it ran with no fault")
        return f"PASS on the {verdict.executor} executor: {matches}"
    if verdict.outcome != "fault":
        return printable(f"{verdict.outcome.replace('_', ' ').upper()} {verdict.reason}")
    error = error_line(verdict.evidence.message)
    return printable(f"FAULT {verdict.fault}: {error}" if error else f"FAULT {verdict.signature}")


def error_line(message: str) -> str:
    """Return the line of an error that says what is wrong, as it was printed.

    That is the first, except that a ScheduleError, an abort and a compiler's log give it further down.
    """
    found = _CAUSE_OF_ERROR.search(message)
    return _cut(found[0].strip() if found else message.strip().partition("\n")[0])


def details(
    verdict: Verdict, kernel: Kernel | None = None, next_steps: Sequence[tuple[str, str]] = ()
) -> str:
    """Return the labelled rows under the headline: what is wrong and where, what to do, and how it was run.

    With `kernel`, they quote the source lines at fault. The rows in `next_steps` follow the advice.
    """
    evidence = verdict.evidence
    rows: list[tuple[str, str | None]] = []
    if verdict.outcome == "fault":
        message = evidence.message.strip().splitlines()
        error = "\n".join(message[:_MESSAGE_LINES] + ["…"] * (len(message) > _MESSAGE_LINES))
        rows.append(("error", None if error in headline(verdict) else error))
        rows.append(("cause", _cause_in_words(verdict)))
        seen = f"; seen {_WHILE[verdict.stage]}" if verdict.stage else ""
        rows.append(("blame", _WHOSE[verdict.blame or "unknown"] + seen))
    rows += [("unsound", rule) for rule in verdict.unsound]
    rows += [("access", describe_access(access)) for access in evidence.accesses]
    if kernel is not None and evidence.source_line is not None:
        lines = {evidence.source_line, *(access.line for access in evidence.accesses if access.line)}
        rows.append(("source", source_in_context(kernel.source, lines)))
    rows += [("advice", verdict.advice), *next_steps]
    rows += [("note", note) for note in evidence.notes if verdict.outcome != "rejected"]
    sets = "the input set that shows it" if verdict.outcome == "fault" else "the input sets that were run"
    rows += [("inputs", f"{sets}: {'; '.join(verdict.inputs)}")] * bool(verdict.inputs)
    rows += [("untried", gap) for gap in verdict.unexercised if verdict.outcome == "pass"]
    if matrix_worth_showing(verdict.cells) or verdict.fault == "init_after_fork":
        rows.append(("matrix", "\n".join(map(describe_cell, verdict.cells))))
    if verdict.ran_on:
        facts = {"executor": verdict.executor, **verdict.ran_on}
        rows.append(("ran on", ", ".join(f"{name} {value}" for name, value in facts.items())))
    return labelled(rows)


def labelled(rows: Sequence[tuple[str, str | None]]) -> str:
    """Return the rows that have any text, indented behind their labels."""
    lines = (f"  {label:<8}" + text.replace("\n", "\n" + " " * 10) for label, text in rows if text)
    return printable("\n".join(lines))


def _cause_in_words(verdict: Verdict) -> str | None:
    if (cause := verdict.cause) is None:
        return verdict.no_cause and f"not found: {verdict.no_cause}"
    culprit = {
        "workload": "the function itself, before any schedule,",
        "codegen": "TVM's code generator",
        "rule": f"the scheduling rule {cause.name}",
    }.get(cause.kind, f"the {cause.kind} {cause.name}" + (f" (step {cause.step})" if cause.step else ""))
    if cause.done.name in DAMAGE_IN_WORDS:
        did = DAMAGE_IN_WORDS[cause.done.name]
    elif verdict.stage in ("schedule", "lower", "compile"):  # the damage is then the error, normalized
        did = "leads to this error"
    else:
        did = f"is the first to go wrong: {cause.done.name}"
    return f"{culprit} {did}" + ("" if cause.detail in verdict.evidence.message else f"\n{cause.detail}")


def _cut(line: str) -> str:
    return line if len(line) <= _LINE_WIDTH else f"{line[:_LINE_WIDTH]}…"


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
    """Return the marked lines of the source, counted from 1, with their neighbours."""
    shown: list[str] = []
    previous = None
    for number, line in enumerate(source.split("\n"), 1):
        if any(abs(number - mark) <= _CONTEXT_LINES for mark in marked):
            if previous is not None and previous != number - 1:
                shown.append("   …")
            shown.append(f"{'>' if number in marked else ' '}{number:>4} | {_cut(line)}")
            previous = number
    return "\n".join(shown)


def matrix_worth_showing(cells: Sequence[CellResult]) -> bool:
    """Whether the cells that ran differ, or a fault comes and goes, for a reason that concerns this kernel.

    A fork after CUDA's initialisation fails for every kernel, so that failure does not count.
    """
    ran = [cell for cell in cells if cell.outcome != "not_checked" and cell.fault != "init_after_fork"]
    is_flaky = any(0 < cell.failures < cell.runs for cell in ran)
    return is_flaky or len({(cell.outcome, cell.fault) for cell in ran}) > 1
