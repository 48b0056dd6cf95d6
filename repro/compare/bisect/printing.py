"""Printing a bisection: for the terminal, as a Markdown page, or as JSON."""

from collections import Counter
from collections.abc import Sequence

from repro.compare.bisect.releases import BisectedCase, OnRelease
from repro.devices.registry import traits_of
from repro.model.casefile import SUFFIX
from repro.render.quoting import inline
from repro.render.text import printable


def as_text(rows: Sequence[BisectedCase]) -> str:
    lines = []
    for row in rows:
        lines.append(_name(row))
        for point in row.releases:
            verdict = point.deciding
            result = verdict.signature or ": ".join(filter(None, (_word(point), verdict.reason)))
            change = "" if point.change in (None, "same") else point.change
            lines.append(f"  {point.tvm:<14}{change:<12}{result}")
        lines += [f"  on {row.passes_on}: {sentence}" for sentence in _about_passes(row)]
    return printable("\n".join([*lines, _ran_on(rows)]))


def as_markdown(rows: Sequence[BisectedCase]) -> str:
    with_passes = any(row.passes for row in rows)
    header = ["Case", *(point.tvm for point in rows[0].releases), "History", *["Passes"] * with_passes]
    table = [[inline(name) for name in header], ["---"] * len(header)]
    for row in rows:
        history = [f"{p.change} in {p.tvm}" for p in row.releases if p.change not in (None, "same")]
        cells = [_name(row), *map(_cell, row.releases, [row] * len(row.releases)), ", ".join(history)]
        table.append([inline(cell) for cell in cells + ["; ".join(_about_passes(row))] * with_passes])
    counts = Counter(change for row in rows for change in {point.change for point in row.releases})
    summary = ", ".join(f"{counts[change]} {change}" for change in ("fixed", "introduced", "changed"))
    lead = f"Written by `repro bisect --markdown`. Of {len(rows)} cases: {summary}. {inline(_ran_on(rows))}"
    return "\n".join(["# Faults by TVM release", "", lead, "", *(f"| {' | '.join(x)} |" for x in table)])


def _name(row: BisectedCase) -> str:
    return row.case.name.removesuffix(SUFFIX)


def _word(point: OnRelease) -> str:
    return point.deciding.fault or point.deciding.outcome.replace("_", " ")


def _cell(point: OnRelease, row: BisectedCase) -> str:
    """Return the fault or outcome, with the rule if only that tells it from another release's."""
    rules = {other.deciding.rule for other in row.releases if other.deciding.fault == point.deciding.fault}
    return f"{_word(point)} ({point.deciding.rule})" if len(rules) > 1 else _word(point)


def _about_passes(row: BisectedCase) -> list[str]:
    if row.passes is None:
        return []
    found = row.passes
    sentences = [f"raised by {found.raising_pass}"] if found.raising_pass else []
    sentences += [f"passes without {name}" for name in found.passes_without]
    sentences += [f"passes with {option}" for option in found.passes_with]
    if not found.passes_tried:
        return sentences or ["it fails outside the lowering passes"]
    if not found.passes_without and not found.passes_with:
        sentences.append(f"no PassContext option helps, nor leaving out one of {found.passes_tried} passes")
    return sentences


def _ran_on(rows: Sequence[BisectedCase]) -> str:
    verdicts = [point.verdict for row in rows for point in row.releases if point.verdict.executor]
    if not verdicts:
        return "Nothing ran."
    places = dict.fromkeys(each.ran_on.get("device", f"the {each.executor} executor") for each in verdicts)
    had_gpu = any(traits_of(each.executor).is_hardware and "device" in each.ran_on for each in verdicts)
    return f"Kernels ran on {' and '.join(places)}{'' if had_gpu else ', with no GPU'}."


def as_plain(row: BisectedCase) -> dict[str, object]:
    fields = ("outcome", "fault", "stage", "rule", "blame", "signature", "reason", "executor")
    releases = [
        {"tvm": point.tvm, "change": point.change} | {name: getattr(point.deciding, name) for name in fields}
        for point in row.releases
    ]
    return {"case": row.case, "releases": releases, "passes_on": row.passes_on, "passes": row.passes}
