"""The verdicts on many functions, as a table."""

from collections import Counter
from collections.abc import Sequence

from repro.model.verdict import Verdict
from repro.render.text import printable

_NAME_WIDTH = 48  # a longer name pushes only its own row


def table(rows: Sequence[tuple[str, Verdict]]) -> str:
    """A line for each, in the order given, and then the counts."""
    cells = [("function", "outcome", "blame", "")]
    cells += [(name, it.outcome.replace("_", " "), it.blame or "", _remark(it)) for name, it in rows]
    width = min(max(len(name) for name, *_ in cells), _NAME_WIDTH)
    lines = [
        f"{name:<{width}}  {outcome:<11}  {blame:<8}  {remark}".rstrip()
        for name, outcome, blame, remark in cells
    ]
    counts = Counter(outcome for _, outcome, *_ in cells[1:])
    return printable(
        "\n".join([*lines, "", ", ".join(f"{count} {outcome}" for outcome, count in counts.items())])
    )


def _remark(verdict: Verdict) -> str:
    if verdict.outcome == "fault":
        return str(verdict.fault) + (f", caused by {verdict.cause.name}" if verdict.cause else "")
    return (verdict.reason or "").partition("\n")[0]
