"""Wrapping one of TVM's functions, for the rest of the process."""

import functools
from collections.abc import Callable
from typing import Any

Original = Callable[..., Any]


def patch(owner: Any, name: str, replacement: Original) -> None:
    """Replace a function with `replacement`, which gets the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    setattr(owner, name, patched)


def is_same_error(one: BaseException, other: BaseException) -> bool:
    """Whether two errors have the same type and text. One that passes through TVM's C++ may be copied."""
    return (type(one), str(one)) == (type(other), str(other))
