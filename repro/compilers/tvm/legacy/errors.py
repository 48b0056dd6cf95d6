"""The two ways in which a record yields no kernel."""

from __future__ import annotations

import contextlib
from typing import Iterator


class Refused(Exception):
    """The record cannot be replayed, which says nothing of its schedule. The message is the reason."""


class Stopped(Exception):
    """TVM raised an error while it applied or lowered the schedule."""

    def __init__(self, stage: str, message: str) -> None:
        super().__init__(message)
        self.stage = stage


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    """Turn whatever TVM raises in the block into Stopped, at the named stage."""
    try:
        yield
    except (Refused, Stopped):
        raise
    except Exception as error:
        raise Stopped(name, f"{type(error).__name__}: {error}") from None


def last_line(error: BaseException) -> str:
    """Return the error's type and last line. TVM puts its native stack first, and the message last."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {lines[-1][:300]}" if lines else type(error).__name__
