"""Killing a process group when the harness dies. It is also run by path, on Python 3.8."""

import contextlib
import fcntl
import os
import select
import signal


def die_with(parent_pipe: int) -> None:
    """Lead a new process group, which the kernel kills when the other end of `parent_pipe` closes.

    Signal-driven I/O needs no watching thread, so the process stays safe to fork, and it works while
    the process is stuck in C code. PR_SET_PDEATHSIG would miss forkserver children and grandchildren.
    """
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    os.set_inheritable(parent_pipe, False)
    fcntl.fcntl(parent_pipe, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(parent_pipe, getattr(fcntl, "F_SETSIG", 10), signal.SIGKILL)
    fcntl.fcntl(parent_pipe, fcntl.F_SETFL, fcntl.fcntl(parent_pipe, fcntl.F_GETFL) | os.O_ASYNC)
    watcher = select.poll()
    watcher.register(parent_pipe, select.POLLIN)
    if watcher.poll(0):  # it closed before we were listening
        kill_group(os.getpid())


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
