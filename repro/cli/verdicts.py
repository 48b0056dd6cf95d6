"""Printing a verdict."""

from collections.abc import Sequence

from repro.cli.output import console
from repro.model.checked import Row
from repro.model.kernel import Kernel
from repro.model.verdict import Verdict
from repro.render.functions import table
from repro.render.text import printable
from repro.render.verdicts import details, headline, labelled

_STYLES = {"pass": "bold green", "fault": "bold red"}


def print_verdict(
    verdict: Verdict, kernel: Kernel | None = None, next_steps: Sequence[tuple[str, str]] = ()
) -> None:
    terminal = console()
    terminal.print(headline(verdict), style=_STYLES.get(verdict.outcome, "bold yellow"), soft_wrap=True)
    terminal.print(details(verdict, kernel, next_steps), soft_wrap=True)


def print_rows(rows: Sequence[Row], next_steps: Sequence[tuple[str, str]] = ()) -> None:
    """Print a table if there are several rows or sizes, and the first row's verdict unless all is well."""
    worst, is_table = rows[0], len(rows) > 1 or bool(rows[0].sizes) or rows[0].is_accepted
    is_explained = not is_table or (worst.verdict.outcome != "pass" and not worst.is_accepted)
    if is_table:
        console().print(table(rows) + printable(f"\n\n{worst.name}:") * is_explained, soft_wrap=True)
    elif worst.scheduled_by == "dlight":
        note = "the script gives no schedule, so dlight's default rules chose one"
        next_steps = [*next_steps, ("note", note)]
    if is_explained:
        print_verdict(worst.verdict, worst.kernel, next_steps)
    elif next_steps:
        console().print(labelled(next_steps), soft_wrap=True)
