"""Checking a live module or schedule, from a user's own program or test."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from repro.check.check_module import rows_of, survey
from repro.check.functions import Choices, subjects_of
from repro.check.harness import Harness
from repro.check.loading import verdicts_on
from repro.model.checked import Row
from repro.model.errors import InputError
from repro.model.verdict import Verdict
from repro.render.functions import table
from repro.render.verdicts import details, headline


def check_module(
    module: Any,
    *,
    unscheduled: Any = None,
    target: Any = None,
    sizes: Mapping[str, int | float | Sequence[int | float]] | None = None,
    inputs: Mapping[str, Any] | None = None,
    harness: Harness | None = None,
) -> dict[str, Verdict]:
    """Check each GPU function of a Schedule, IRModule or PrimFunc. Return verdicts by name, worst first.

    `unscheduled` is the module or function before it was scheduled. Without it the reference is what the
    scheduled function means, so a primitive that changed the meaning goes unseen. `target` is by default the
    current one, and the current PassContext is kept. `inputs` are Values or arrays, by buffer.
    """
    found = _surveyed(module, unscheduled, target, sizes, inputs, harness)
    return {row.name: row.verdict for row in found}


def assert_correct(
    module: Any,
    *,
    unscheduled: Any = None,
    target: Any = None,
    sizes: Mapping[str, int | float | Sequence[int | float]] | None = None,
    inputs: Mapping[str, Any] | None = None,
    harness: Harness | None = None,
) -> None:
    """Raise AssertionError unless every function passes `check_module`. `not_checked` is no pass."""
    __tracebackhide__ = True  # pytest then shows the user's line
    found = _surveyed(module, unscheduled, target, sizes, inputs, harness)
    if (worst := found[0]).verdict.outcome != "pass":
        explained = f"{headline(worst.verdict)}\n{details(worst.verdict, worst.kernel)}"
        raise AssertionError(f"{worst.name}: {explained}\n\n{table(found)}")


def choices_from(sizes: Mapping[str, Any] | None, inputs: Mapping[str, Any] | None) -> Choices:
    """Convert the `sizes` and `inputs` arguments of the public functions to Choices."""
    rows = {name: list(row) if isinstance(row, Sequence) else [row] for name, row in (sizes or {}).items()}
    if not all(rows.values()):
        raise InputError("a list of sizes is empty")
    return Choices((), rows, inputs or {})


def _surveyed(
    module: Any,
    unscheduled: Any,
    target: Any,
    sizes: Mapping[str, Any] | None,
    inputs: Mapping[str, Any] | None,
    harness: Harness | None,
) -> list[Row]:
    from repro.compilers.tvm.capture.live import functions_of

    choices = choices_from(sizes, inputs)
    captured = functions_of(module, unscheduled, target)
    subjects = subjects_of(captured.functions, choices, {})
    with Harness() if harness is None else contextlib.nullcontext(harness) as running:
        return rows_of(survey(running, subjects), verdicts_on(captured.failures, running))
