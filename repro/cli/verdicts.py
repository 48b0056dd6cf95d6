"""Printing a verdict."""

from repro.cli.output import console
from repro.model.kernel import Kernel
from repro.model.verdict import Verdict
from repro.render.verdicts import details, headline

_STYLES = {"pass": "bold green", "fault": "bold red"}


def print_verdict(verdict: Verdict, kernel: Kernel | None = None) -> None:
    terminal = console()
    terminal.print(headline(verdict), style=_STYLES.get(verdict.outcome, "bold yellow"), soft_wrap=True)
    terminal.print(details(verdict, kernel), soft_wrap=True)
