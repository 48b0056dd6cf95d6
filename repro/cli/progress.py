"""The progress of long work, on stderr."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from repro.check.check_module import Survey, Surveyed
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.cli.output import console, printable
from repro.fuzz.events import AnyEvent
from repro.fuzz.ledger import Ledger
from repro.render.text import counted

_LOG_SECONDS = 30  # between progress lines in a CI log
_SLOW_SECONDS = 10  # after which the progress line names the slowest function


@contextmanager
def showing_status(opening: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Yield a function that takes the state in words, how much of `total` is done, and a line of news."""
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
    """Yield a campaign's `emit`, which hands each event to the ledger and updates the progress line."""
    plan, tally = ledger.plan, ledger.tally
    opening = f"fuzzing with seed {plan.seed}; the results go to {ledger.out}"
    with showing_status(opening, plan.cases or plan.seconds) as tell:

        def emit(event: AnyEvent) -> None:
            stored = ledger.take(event)
            cases, defects = tally.totals["cases"], counted(len(tally.hits), "defect")
            state = f"{cases} cases, {defects}, {counted(len(tally.open_failures), 'failure')} to examine"
            news = f"new defect: {stored.title or stored.signature}" if stored and stored.is_new else None
            tell(state, cases if plan.cases else tally.seconds, news)

        yield emit


def brief_survey_with_progress(harness: Harness, subjects: Sequence[Subject]) -> list[Surveyed]:
    return run_with_progress(Survey(harness, subjects, is_brief=True), subjects)


def run_with_progress(survey: Survey, subjects: Sequence[Subject]) -> list[Surveyed]:
    functions = len({subject.function for subject in subjects})
    opening = f"checking {counted(functions, 'function')}"
    opening += f" in {len(subjects)} cases" * (len(subjects) > 1)
    with showing_status(opening, len(subjects)) as tell:

        def show() -> None:
            name, seconds = survey.slowest() or ("", 0)
            slow = f"; {name} has taken {seconds:.0f} s" if seconds >= _SLOW_SECONDS else ""
            tell(printable(f"{survey.settled} of {len(subjects)} checked{slow}"), survey.settled)

        return survey.run(show)
