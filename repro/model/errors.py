"""The ways in which a command fails without a verdict, and such errors in one line for the user."""

import errno
import os
import shutil
import sysconfig
import tempfile
import traceback
from pathlib import Path


class InputError(ValueError):
    """The user's input is unusable (exit 2). The message names the cause."""


class HarnessError(RuntimeError):
    """The harness or the machine failed, which says nothing about the case (exit 3)."""


class CaseError(HarnessError):
    """The harness failed on one case, also when it ran again, and yet a known-good kernel passes."""

    @property
    def reason(self) -> str:
        """The line that names the error: the first for bad input, and otherwise the last of the traceback."""
        return str(self).split("\n")[0 if isinstance(self.__cause__, InputError) else -1]


class MachineError(HarnessError):
    """A known-good kernel fails too, or TVM cannot build one, so no other case is worth trying."""


FULL_DISK = (errno.ENOSPC, errno.EDQUOT)


def describe_os_error(error: OSError) -> str:
    """Names the file and the cause. For a full disk that may be TMPDIR's, it also names that folder.

    A failed write to an open file carries no name, so the free space is then given for the user to judge.
    """
    line = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if error.errno not in FULL_DISK:
        return line
    # gettempdir would try to write there, and could fail in turn.
    temporary = Path(tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp")
    if not temporary.is_dir() or (error.filename and not Path(str(error.filename)).is_relative_to(temporary)):
        return line
    free = shutil.disk_usage(temporary).free / 2**20
    return f"{line}. Temporary files go to {temporary} (TMPDIR), which has {free:,.1f} MiB free"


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
