"""Turning a worker's crash or hang into an Observation."""

from collections.abc import Callable
from typing import cast

from repro.devices.rules import DEVICE_RULES
from repro.isolate.messages import Request
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.errors import HarnessError
from repro.model.verdict import Evidence, Observation, Stage, not_checked


def observe(
    pool: Pool,
    request: Request[Observation],
    deadline: float,
    fresh: bool = False,
    retire_if: Callable[[Observation], bool] | None = None,
) -> Observation:
    """Return the worker's reply, or its crash or hang as a fault."""
    try:
        return pool.ask(request, deadline, fresh=fresh, retire_if=retire_if)
    except WorkerLost as lost:
        return observe_loss(lost)


def observe_loss(lost: WorkerLost) -> Observation:
    """Return the fault of the stage that the worker announced. Raise HarnessError if it is not the case's."""
    if lost.outgrew_memory:
        return not_checked(f"the work was stopped{f' at {lost.stage}' if lost.stage else ''}: {lost.cause}")
    if lost.stage in (None, "init", "compare"):
        raise HarnessError(f"a worker failed, through no fault of the case ({lost.cause}) {lost.log}".strip())
    stage = cast(Stage, lost.stage)
    evidence = Evidence(f"{lost.cause}\n{lost.log}".strip())
    if lost.timed_out:
        return Observation("fault", stage, "deadline", evidence)
    if stage in ("schedule", "lower", "compile"):
        return Observation("fault", stage, "compiler-crash", evidence)
    return Observation("fault", stage, None if DEVICE_RULES.match(lost.log) else "worker-died", evidence)
