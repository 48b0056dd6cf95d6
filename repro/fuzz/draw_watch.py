"""Noticing that a user's strategy never returns. It runs in our process, where nothing can stop it."""

import dataclasses
import random
import threading
import time
from typing import Any

from hypothesis import strategies as st

from generators.families import Family
from repro.model.errors import InputError


class DrawWatch:
    """Times each draw of the families that it watches, in whichever thread that draw is made."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._drawing: dict[int, tuple[str, float]] = {}  # by thread: the family, and since when

    def watching(self, family: Family) -> Family:
        """The same family, with its draws timed. Our own are drawn in a worker, which has a deadline."""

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
