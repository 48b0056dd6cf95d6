"""Drawing cases for a campaign: the built-in families in a worker, and a user's own under a watchdog."""

import dataclasses
import os
import random
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

import generators
from generators.drawing import draw_batch, hypothesis_home
from generators.families import Family, load_families
from repro.devices.messages import ModelRequest
from repro.isolate.fleet import Fleet
from repro.isolate.worker import START_SECONDS, WorkerLost
from repro.model.case import Draw
from repro.model.errors import InputError

_LIFETIME = 5000  # batches


@dataclass(frozen=True)
class DrawBatch(ModelRequest[list[Draw]]):
    handler = "repro.fuzz.generator_worker:draw"

    family: str
    batch_seed: int
    scratch: str


class GeneratorWorker:
    """Draws batches as `draw_batch` does: a built-in family in a worker, and a user's in this process."""

    def __init__(self, fleet: Fleet) -> None:
        path = [str(Path(generators.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._host = fleet.host("generator", [__name__], {"PYTHONPATH": os.pathsep.join(path)})
        self._pool, self._scratch = fleet.pool("generator", self._host, "fork", 1, _LIFETIME), fleet.folder

    def start_ahead(self) -> None:
        """Begin the worker's slow imports now, without waiting for them."""
        self._host.launch()

    def batch(self, family: Family, batch_seed: int) -> list[Draw]:
        if not family.is_built_in:
            return draw_batch(family, batch_seed)
        try:
            return self._pool.ask(DrawBatch(family.name, batch_seed, str(self._scratch)), START_SECONDS)
        except WorkerLost as lost:
            raise InputError(f"the family {family.name} cannot draw a case: {lost.cause}") from None


def draw(request: DrawBatch) -> list[Draw]:
    with hypothesis_home(Path(request.scratch)):
        return draw_batch(load_families([request.family])[0], request.batch_seed)


class DrawWatch:
    """A watchdog that times each draw of a user's family, in whichever thread it is made."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._drawing: dict[int, tuple[str, float]] = {}  # by thread: the family, and since when

    def watching(self, family: Family) -> Family:
        """Return the family with its draws timed. A built-in one has its worker's deadline instead."""

        @st.composite
        def timed(draw: st.DrawFn, batch: random.Random) -> Any:
            self._drawing[threading.get_ident()] = family.name, time.monotonic()
            try:
                return draw(family.cases(batch))
            finally:
                del self._drawing[threading.get_ident()]

        return family if family.is_built_in else dataclasses.replace(family, cases=timed)

    def require_progress(self) -> None:
        """Raise InputError if a draw has been running for longer than allowed."""
        for name, since in list(self._drawing.values()):
            if time.monotonic() - since > self._seconds:
                raise InputError(
                    f"the family {name} has been drawing one case for {self._seconds:g} s. "
                    "If it is only slow, raise --timeout"
                )
