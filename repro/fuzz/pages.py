"""The files that a run leaves: JSON, JUnit XML, Markdown for a CI job, and one HTML page."""

from pathlib import Path
from typing import Any

import msgspec

from repro.fuzz.journal import has_journal
from repro.fuzz.summary import Finding, Summary
from repro.model.record import Record
from repro.render.pages import PAGES, SUMMARY, case_in_words, templates_in
from repro.render.verdicts import describe_cell
from repro.store.files import require_replaceable, write_file

_TEMPLATES = Path(__file__).with_name("templates")
_PLOT_WIDTH, _PLOT_HEIGHT = 640, 150


def require_no_pages(out: Path) -> None:
    """For a folder that no campaign has used, where files of these names are somebody else's."""
    for name in (SUMMARY, *PAGES):
        require_replaceable(out / name, is_ours=lambda path: False)


def remove_stale_pages(out: Path) -> None:
    """Delete an earlier campaign's pages, so that a run which is killed does not seem to have its result.

    That campaign's journal stays, and holds all that they showed.
    """
    if has_journal(out):
        for name in (SUMMARY, *PAGES):
            (out / name).unlink(missing_ok=True)


def write_pages(summary: Summary, records: dict[Path, Record], out: Path) -> None:
    pages = {SUMMARY: msgspec.json.format(msgspec.json.encode(summary)).decode() + "\n"}
    faults = [_described(f, records.get(Path(f.case or ""))) for f in (*summary.findings, *summary.fixed)]
    for name in PAGES:
        pages[name] = (
            templates_in(_TEMPLATES)
            .get_template(f"{name}.j2")
            .render(run=summary, faults=faults, plot=_plot(summary))
        )
    for name, page in pages.items():
        write_file(out / name, page, is_ours=lambda path: has_journal(out))


def _described(finding: Finding, record: Record | None) -> dict[str, Any]:
    described = msgspec.structs.asdict(finding) | {
        "file": Path(finding.case or "").name,
        "why_new": finding.why_new,
    }
    if record is None:
        return described
    stored_cells = record.provenance.get("cells")
    matrix = "\n".join(map(describe_cell, finding.cells)) or "\n".join(
        f"{c:<17} {r}" for c, r in (stored_cells.items() if isinstance(stored_cells, dict) else ())
    )
    return described | case_in_words(record) | {"matrix": matrix}


def _plot(summary: Summary) -> dict[str, Any]:
    """A staircase of distinct faults over time, in SVG coordinates."""
    times = sorted(finding.first_seen or 0 for finding in summary.findings)
    x_scale, y_scale = _PLOT_WIDTH / max(summary.seconds, *times, 1), _PLOT_HEIGHT / max(len(times), 1)
    moves = "".join(
        f"H{at * x_scale:.1f}V{_PLOT_HEIGHT - count * y_scale:.1f}" for count, at in enumerate(times, 1)
    )
    return {"width": _PLOT_WIDTH, "height": _PLOT_HEIGHT, "path": f"M0 {_PLOT_HEIGHT}{moves}H{_PLOT_WIDTH}"}
