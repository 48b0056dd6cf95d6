"""A campaign's result for people and for CI: the terminal summary, JUnit XML, Markdown and one HTML page.

What people read opens with the verdict and the defects, the worst first, and ends with the counts.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from repro.fuzz.journal import has_journal
from repro.fuzz.summary import SeenDefect, Summary
from repro.model.record import Record, expectations_of, symptoms_of
from repro.model.verdict import is_run_time
from repro.render.pages import RUN_FILES, JUnit, JUnitTest, render_run
from repro.render.text import counted
from repro.render.verdicts import describe_cell, error_line, matrix_worth_showing
from repro.store.dedup import case_name, title_of
from repro.store.files import require_replaceable, write_file
from repro.store.listing import case_in_words

_TEMPLATES = Path(__file__).with_name("templates")
_PLOT_WIDTH, _PLOT_HEIGHT = 640, 150
_STATUSES = ("new", "known", "fixed")
_SILENT_FAULTS = ("wrong_result", "data_race")
_WHAT_TO_DO = "`repro run CASE` shows a defect in full, and `repro report CASE -o DIR` writes its bug report."


class ListedDefect(NamedTuple):
    """A defect of the summary, with the record of its stored case if that can be read."""

    seen: SeenDefect
    record: Record | None

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """New before known; then silent wrong results and races, run-time faults, and compile errors."""
        fails_running = self.record is not None and any(map(is_run_time, symptoms_of(self.record)))
        return _STATUSES.index(self.seen.status), self.seen.fault not in _SILENT_FAULTS, not fails_running

    @property
    def file(self) -> str:
        return Path(self.seen.case or "").name

    @property
    def error(self) -> str:
        """The first meaningful line of the stored case's error, as TVM or the driver printed it."""
        if self.record is None or self.record.evidence is None:
            return ""
        if self.seen.returned and self.seen.title != title_of(self.record):
            return ""  # the file's error is that of the defect which was fixed
        return error_line(self.record.evidence.message)

    @property
    def note(self) -> str | None:
        """Why a stored defect counts as new, or why a failure is no bug of the compiler's."""
        was_negative = self.record is not None and "wrong_on_purpose" in self.record.provenance
        is_expected = was_negative and self.seen.blame in ("schedule", "environment")
        return self.seen.why_new or ("its case was drawn wrong on purpose" if is_expected else None)

    @property
    def facts(self) -> str:
        blame, hits = self.seen.blame, self.seen.hits
        return ", ".join(filter(None, (self.seen.fault, blame and f"blame: {blame}", counted(hits, "hit"))))

    @property
    def words(self) -> dict[str, str | None]:
        return case_in_words(self.record) if self.record else {}

    @property
    def matrix(self) -> str:
        """The process matrix, or nothing unless its cells differ for a reason that concerns this kernel."""
        if cells := self.seen.cells:
            return "\n".join(map(describe_cell, cells)) if matrix_worth_showing(cells) else ""
        if self.record is None or not any(expected.rate for expected in expectations_of(self.record)):
            return ""
        stored = self.record.provenance.get("cells")
        return "\n".join(f"{c:<17} {runs}" for c, runs in stored.items()) if isinstance(stored, dict) else ""


def summary_lines(summary: Summary, records: Mapping[Path, Record]) -> list[str]:
    """Return the summary for a terminal."""
    lines = [summary.headline, ""]
    for defect in _worst_first(summary, records):
        seen = defect.seen
        if seen.status == "known":  # there are many, and none calls for action
            lines.append(f"known  {case_name(Path(seen.case)) if seen.case else seen.title} ({defect.facts})")
            continue
        where = f"{seen.case} passes now, and is marked fixed" if seen.status == "fixed" else seen.case
        details = [where] if seen.status == "fixed" else [defect.error, defect.note, defect.facts, where]
        lines += [f"{seen.status:<7}{seen.title}", *(f"{'':<7}{each}" for each in details if each), ""]
    lines += [""] * bool(lines[-1]) + [_WHAT_TO_DO, ""] * bool(summary.new)
    # The verdict again, since a terminal's first lines may have scrolled away.
    last = f"{summary.headline}: see {Path(summary.out, 'report.html')}"
    return [*lines, *summary.caveats(), summary.counts, last]


def require_no_pages(out: Path) -> None:
    """Raise InputError if a folder that no campaign has used holds files that the pages would replace."""
    for name in RUN_FILES:
        require_replaceable(out / name, is_ours=lambda path: False)


def remove_stale_pages(out: Path) -> None:
    """Delete an earlier campaign's pages, so that a run which is killed does not seem to have its result.

    That campaign's journal stays, and holds all that they showed.
    """
    if has_journal(out):
        for name in RUN_FILES:
            (out / name).unlink(missing_ok=True)


def write_pages(summary: Summary, records: Mapping[Path, Record], out: Path) -> None:
    context = {"defects": _worst_first(summary, records), "plot": _plot(summary), "what_to_do": _WHAT_TO_DO}
    for name, page in render_run(_TEMPLATES, summary, _junit(summary, records), **context).items():
        write_file(out / name, page, is_ours=lambda path: has_journal(out))


def _worst_first(summary: Summary, records: Mapping[Path, Record]) -> list[ListedDefect]:
    defects = (
        ListedDefect(seen, records.get(Path(seen.surge.known if seen.surge else seen.case or "")))
        for seen in (*summary.findings, *summary.fixed)
    )
    return sorted(defects, key=lambda defect: defect.rank)


def _junit(summary: Summary, records: Mapping[Path, Record]) -> JUnit:
    tests = []
    if summary.unexamined:
        failure = f"{summary.unexamined} failures were not examined, and may be new: see unsettled/"
        tests.append(JUnitTest("", "every failure is examined", failure))
    for seen in summary.findings:
        defect = ListedDefect(seen, records.get(Path(seen.case or "")))
        if seen.status == "new":
            text = "\n".join([defect.file, *(defect.words.get(key) or "" for key in ("message", "steps"))])
            failure = f"{seen.why_new or 'new fault'}, blame: {seen.blame}"
            tests.append(JUnitTest(str(seen.fault), seen.title, failure, text))
        else:
            tests.append(JUnitTest(str(seen.fault), seen.title, skipped=f"known: {defect.file}"))
    return JUnit("fuzz", "campaign", f"{summary.cases} cases, seed {summary.seed}", tests)


def _plot(summary: Summary) -> dict[str, Any]:
    """Return the staircase of distinct defects over time, in SVG coordinates."""
    times = sorted(defect.first_seen or 0 for defect in summary.findings)
    x_scale, y_scale = _PLOT_WIDTH / max(summary.seconds, *times, 1), _PLOT_HEIGHT / max(len(times), 1)
    moves = "".join(
        f"H{at * x_scale:.1f}V{_PLOT_HEIGHT - count * y_scale:.1f}" for count, at in enumerate(times, 1)
    )
    return {"width": _PLOT_WIDTH, "height": _PLOT_HEIGHT, "path": f"M0 {_PLOT_HEIGHT}{moves}H{_PLOT_WIDTH}"}
