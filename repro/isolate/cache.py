"""The user's cache folder. Programs and libraries are run from it, so nobody else may be able to write it."""

import grp
import os
import pwd
import stat
import tempfile
from pathlib import Path

from repro.model.errors import HarnessError

_NAME = "kernel-repro"


def private_cache() -> Path:
    """Return a folder that only this user can enter or replace, and from which programs may run.

    It is the first of these that qualifies, and is created if it is missing: `kernel-repro` and then
    `kernel-repro-UID` in `$XDG_CACHE_HOME` or `~/.cache`, and `kernel-repro-UID` in the temporary folder.
    A folder that another user owns or could have written is skipped and left as it is.
    Raises HarnessError if none qualifies.
    """
    numbered = f"{_NAME}-{os.getuid()}"
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(cache):
        for name in (_NAME, numbered):
            folder = Path(os.path.realpath(Path(cache, name)))  # it may be a link to a larger disk
            if not any(map(_lets_others_rename, folder.parents)) and _claim(folder):
                return folder
    # Its parents are not examined: every kernel is built in the temporary folder and loaded from there.
    folder = Path(tempfile.gettempdir(), numbered)
    if _claim(folder):
        return folder
    raise HarnessError(
        f"found no private folder that can hold programs in {cache} or {folder.parent}; "
        "set XDG_CACHE_HOME to a folder that only you can write"
    )


def _claim(folder: Path) -> bool:
    """Create the folder or check that nobody else could have written it, then make it private."""
    try:
        for parent in reversed(folder.parents):
            if not parent.exists():
                parent.mkdir(0o700, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        status = folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or _others_may_write(status):
            return False
        if status.st_mode & 0o077:
            folder.chmod(status.st_mode & 0o700)
        return os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    except OSError:
        return False


def _lets_others_rename(parent: Path) -> bool:
    """Whether another user could put a folder of their own in the place of one in `parent`."""
    try:
        status = parent.stat()
    except OSError:
        return False  # `_claim` creates it, or fails
    # In a user namespace, root's files have another owner.
    if status.st_uid not in (os.getuid(), 0, os.stat("/").st_uid):
        return True
    return _others_may_write(status) and not status.st_mode & stat.S_ISVTX


def _others_may_write(status: os.stat_result) -> bool:
    if status.st_mode & stat.S_IWOTH:
        return True
    return bool(status.st_mode & stat.S_IWGRP) and not _is_personal_group(status.st_gid)


def _is_personal_group(gid: int) -> bool:
    """Whether the group is this user's alone. Systems that make such groups let them write by default."""
    try:
        group, user = grp.getgrgid(gid), pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return False
    return group.gr_name == user and set(group.gr_mem) <= {user}
