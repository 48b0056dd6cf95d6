"""An exception from a user's code, as one line that says where it was raised."""

import sysconfig
import traceback
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_OURS = (f"{_PACKAGE}/", str(_PACKAGE.with_name("generators") / "families.py"), "<frozen ")
_LIBRARIES = tuple(f"{sysconfig.get_path(name)}/" for name in ("stdlib", "purelib", "platlib"))


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Return the frames of the user's own code, without those of libraries and of kernel-repro."""
    frames = traceback.extract_tb(error.__traceback__)
    return [f for f in frames if f.filename.endswith(".py") and not f.filename.startswith(_OURS + _LIBRARIES)]


def with_place(error: BaseException) -> str:
    """Return the error in one line, with the innermost line of the user's own code that it passed through."""
    own = own_frames(error)
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
