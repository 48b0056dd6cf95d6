"""Checking many functions, with a progress line."""

from collections.abc import Sequence

from repro.check.check_module import Survey, Surveyed
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.cli.output import printable
from repro.cli.progress import showing_status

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
