"""Printing a verdict."""

from collections.abc import Sequence

from repro.cli.output import console
from repro.model.kernel import Kernel
from repro.model.rows import Row
from repro.model.verdict import Verdict
from repro.render.functions import table
from repro.render.text import printable
from repro.render.verdicts import details, headline

_STYLES = {"pass": "bold green", "fault": "bold red"}


def print_verdict(verdict: Verdict, kernel: Kernel | None = None) -> None:
    terminal = console()
    terminal.print(headline(verdict), style=_STYLES.get(verdict.outcome, "bold yellow"), soft_wrap=True)
    terminal.print(details(verdict, kernel), soft_wrap=True)


def print_rows(rows: Sequence[Row]) -> None:
    """A table where there are several or they have sizes, and the first one's verdict unless all pass."""
    worst, is_table = rows[0], len(rows) > 1 or bool(rows[0].sizes) or rows[0].is_accepted
    is_explained = not is_table or (worst.verdict.outcome != "pass" and not worst.is_accepted)
    if is_table:
        console().print(table(rows) + printable(f"\n\n{worst.name}:") * is_explained, soft_wrap=True)
    if is_explained:
        print_verdict(worst.verdict, worst.kernel)
    if not is_table and worst.scheduled_by == "dlight":
        console().print(f"  {'note':<8}the script gives no schedule, so dlight's default rules chose one")
