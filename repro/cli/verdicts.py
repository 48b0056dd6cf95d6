"""Printing a verdict."""

from collections.abc import Sequence

from repro.cli.output import console, printable
from repro.model.kernel import Kernel
from repro.model.verdict import Verdict
from repro.render.functions import table
from repro.render.verdicts import details, headline

_STYLES = {"pass": "bold green", "fault": "bold red"}


def print_verdict(verdict: Verdict, kernel: Kernel | None = None) -> None:
    terminal = console()
    terminal.print(headline(verdict), style=_STYLES.get(verdict.outcome, "bold yellow"), soft_wrap=True)
    terminal.print(details(verdict, kernel), soft_wrap=True)


def print_table(rows: Sequence[tuple[str, Verdict]]) -> None:
    """Unless all pass, it ends in a heading for the first one's verdict."""
    name, worst = rows[0]
    console().print(table(rows) + printable(f"\n\n{name}:") * (worst.outcome != "pass"), soft_wrap=True)
