"""The results of `repro fix`, as text and as JSON."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from repro.fix.curing import Fixed
from repro.render.functions import layers_in_words, remark_on
from repro.render.text import printable


def table(results: Sequence[Fixed], accepted: Collection[str] = ()) -> str:
    """Return a paragraph for each function that was cured or does not pass, and then the counts."""
    lines: list[str] = []
    counts = Counter(_status(each, accepted) for each in results)
    for each in results:
        if each.workaround or each.outcome != "pass" or each.was.verdict.reference == "framework":
            layers = f" ({layers_in_words(each.was.layers)})" * bool(each.was.layers)
            lines += [f"{each.name}{layers}: {_status(each, accepted)}"]
            lines += [f"  {label:<12}{text}" for label, text in _details(each) if text]
    totals = ", ".join(f"{count} {word}" for word, count in counts.items())
    return printable("\n".join([*lines, *[""] * bool(lines), totals]))


def as_json(each: Fixed, accepted: Collection[str]) -> dict[str, object]:
    was = each.was.verdict
    return {
        "name": each.name,
        "outcome": each.outcome,
        "workaround": each.workaround,
        "kind": each.verified and each.verified.kind,
        "reason": each.reason,
        "accepted": each.outcome != "pass" and each.name in accepted,
        "layers": each.was.layers,
        "seconds": each.verified and each.verified.seconds,
        "seconds_before": each.seconds_before,
        "before": {name: getattr(was, name) for name in ("outcome", "fault", "blame", "cause", "evidence")},
    }


def _status(each: Fixed, accepted: Collection[str]) -> str:
    if each.outcome == "pass":
        return "cured" if each.workaround else "pass"
    if each.name in accepted:
        return "accepted"
    return "not checked" if each.outcome == "not_checked" else "not cured"


def _details(each: Fixed) -> Iterator[tuple[str, str | None]]:
    was = each.was.verdict
    if was.outcome == "fault" or (was.outcome == "not_checked" and each.workaround):
        yield "was", remark_on(each.was)
    if was.reference == "framework":
        yield "seen", was.evidence.message if was.outcome == "pass" else None
        yield "where", was.cause.detail if was.cause else None
        yield from (("note", gap) for gap in was.unexercised)
    yield "workaround", each.workaround
    yield "cost", _cost(each.verified.seconds, each.seconds_before) if each.verified else None
    yield "why", each.reason


def _cost(seconds: float | None, before: float | None) -> str:
    if seconds is None:
        return "not timed, since that needs a local GPU"
    failing = "the original does not run" if before is None else f"{before * 1e6:.1f} µs with the fault"
    return f"{seconds * 1e6:.1f} µs a call; {failing}"
