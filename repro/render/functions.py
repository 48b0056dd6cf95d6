"""The verdicts on many functions, as a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from repro.model.checked import Row
from repro.render.text import printable

_NAME_WIDTH = 48  # a longer name pushes only its own row
_SHAPES_WIDTH = 90
_MOST_GAPS = 4  # for each function


def table(rows: Sequence[Row]) -> str:
    """Return a line for each row, in order, then what the passes left unexercised, and the counts."""
    cells = [("function", "outcome", "blame", "schedule", "result, layers and shapes")]
    cells += [
        (
            row.name,
            "accepted" if row.is_accepted else row.verdict.outcome.replace("_", " "),
            row.verdict.blame or "",
            row.scheduled_by or "",
            "  ".join(filter(None, (_result(row), layers_in_words(row.layers), _shapes(row)))),
        )
        for row in rows
    ]
    width = min(max(len(name) for name, *_ in cells), _NAME_WIDTH)
    lines = [
        f"{name:<{width}}  {outcome:<11}  {blame:<8}  {schedule:<8}  {remark}".rstrip()
        for name, outcome, blame, schedule, remark in cells
    ]
    counts = Counter(outcome for _, outcome, *_ in cells[1:])
    gaps = list(_gaps(rows))
    lines += ["", "not exercised:", *gaps] * bool(gaps)
    return printable(
        "\n".join([*lines, "", ", ".join(f"{count} {outcome}" for outcome, count in counts.items())])
    )


def layers_in_words(layers: Sequence[str]) -> str:
    return f"{layers[0]} (first of {len(layers)} layers)" if len(layers) > 1 else "".join(layers)


def remark_on(row: Row) -> str:
    """Return the row's fault, or why it has no verdict, and then its shapes."""
    return "  ".join(filter(None, (_result(row), _shapes(row))))


def _result(row: Row) -> str:
    verdict = row.verdict
    compared = verdict.evidence.message.partition("\n")[0] if verdict.reference == "framework" else ""
    if verdict.outcome == "fault":
        said = str(verdict.fault) + (f", caused by {verdict.cause.name}" if verdict.cause else "")
        return f"{said}: {compared}" if compared else said
    return compared if verdict.outcome == "pass" else (verdict.reason or "").partition("\n")[0]


def _shapes(row: Row) -> str:
    shapes = " ".join(re.sub(r"^(b?f|i|u)(?:loat|nt|int)", r"\1", each) for each in row.shapes.values())
    return shapes if len(shapes) <= _SHAPES_WIDTH else f"{shapes[:_SHAPES_WIDTH].rpartition(' ')[0]} …"


def _gaps(rows: Sequence[Row]) -> Iterator[str]:
    """Yield what each function leaves unexercised at every size that passes."""
    passing: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
    for row in rows:
        if row.verdict.outcome == "pass":
            passing[row.function].append(row.verdict.unexercised)
    for function, (first, *others) in passing.items():
        common = [gap for gap in first if all(gap in each for each in others)]
        yield from (f"  {function}: {gap}" for gap in common[:_MOST_GAPS])
        if more := common[_MOST_GAPS:]:
            yield f"  {function}: {len(more)} more, which --json lists"
