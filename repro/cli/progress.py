"""Long work on the terminal: progress on stderr while it runs, and a campaign's tables at the end."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from repro.check.check_module import Survey, Surveyed
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.cli.output import console, printable
from repro.fuzz.events import AnyEvent, Found
from repro.fuzz.ledger import Ledger
from repro.fuzz.summary import Counts, Summary
from repro.store.dedup import title_of

_LOG_SECONDS = 30  # between progress lines in a CI log


@contextmanager
def showing_status(opening: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Gives a function that takes the state in words, and how much of `total` is done."""
    terminal = console(stderr=True)
    terminal.print(printable(opening), soft_wrap=True)
    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    started = last_logged = time.monotonic()
    with Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as progress:
        task = progress.add_task("starting TVM", total=total)

        def tell(state: str, completed: float | None = None, news: str | None = None) -> None:
            nonlocal last_logged
            progress.update(task, description=state, completed=completed)
            if news:
                terminal.print(printable(news), soft_wrap=True)
            if not terminal.is_terminal and time.monotonic() - last_logged > _LOG_SECONDS:
                last_logged = time.monotonic()
                terminal.print(f"{last_logged - started:.0f} s: {state}")

        yield tell


@contextmanager
def showing_progress(ledger: Ledger) -> Iterator[Callable[[AnyEvent], None]]:
    """Gives the function to which the campaign emits."""
    plan = ledger.plan
    with showing_status(f"seed {plan.seed}, journal in {ledger.out}", plan.cases or plan.seconds) as tell:

        def emit(event: AnyEvent) -> None:
            ledger.take(event)
            tally = ledger.tally
            cases = tally.totals["cases"]
            state = f"{cases} cases, {len(tally.hits)} distinct faults, {len(tally.open_failures)} to examine"
            news = f"found {title_of(event.record)}" if isinstance(event, Found) else None
            tell(state, cases if plan.cases else tally.seconds, news)

        yield emit


def print_summary(summary: Summary) -> None:
    terminal = console()
    for title, rows in (("family", summary.families), ("primitive", summary.primitives)):
        terminal.print(_coverage(title, rows))
    if summary.findings:
        table = Table(
            "",
            "blame",
            Column("hits", justify="right"),
            Column("defect and case", overflow="fold"),
            box=box.SIMPLE,
        )
        for found in summary.findings:
            text = printable(f"{found.title}\n  {found.case}")
            table.add_row(
                found.status,
                found.blame,
                str(found.hits),
                text,
                style="bold" if found.status == "new" else "",
            )
        terminal.print(table)
    for line in summary.in_words():
        terminal.print(printable(line), soft_wrap=True)


def _coverage(title: str, rows: dict[str, Counts]) -> Table:
    counts = (
        Column(name, justify="right") for name in ("cases", "passed", "faults", "rejected", "not checked")
    )
    table = Table(title, *counts, box=box.SIMPLE)
    for name, row in rows.items():
        table.add_row(
            printable(name), *map(str, (row.cases, row.passed, row.faults, row.rejected, row.not_checked))
        )
    return table


_SLOW_SECONDS = 10  # from then on, the progress line names the function


def brief_survey_with_progress(harness: Harness, subjects: Sequence[Subject]) -> list[Surveyed]:
    return run_with_progress(Survey(harness, subjects, is_brief=True), subjects)


def run_with_progress(survey: Survey, subjects: Sequence[Subject]) -> list[Surveyed]:
    functions = len({subject.function for subject in subjects})
    opening = f"checking {functions} function{'s' * (functions > 1)}"
    opening += f" in {len(subjects)} cases" * (len(subjects) > 1)
    with showing_status(opening, len(subjects)) as tell:

        def show() -> None:
            name, seconds = survey.slowest() or ("", 0)
            slow = f"; {name} has taken {seconds:.0f} s" if seconds >= _SLOW_SECONDS else ""
            tell(printable(f"{survey.settled} of {len(subjects)} checked{slow}"), survey.settled)

        return survey.run(show)
