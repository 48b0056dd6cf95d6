"""The main loop of a host process: import and set up, then start and reap workers on request."""

import ctypes
import gc
import json
import multiprocessing
import os
import socket
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from repro.isolate.parent_death import die_with, kill_group
from repro.isolate.serving import answer, import_and_freeze, serve

_SET_CHILD_SUBREAPER = 36
_REAP_SECONDS = 10  # a killed process can spend a while giving back its CUDA context


class _Children:
    def __init__(self, preload: list[str]) -> None:
        self._preload = preload
        self._processes: dict[int, BaseProcess] = {}
        self._retired: list[BaseProcess] = []

    def start(self, method: str, descriptors: list[int]) -> int | None:
        # Connections are what multiprocessing can hand to a child under every start method.
        ends = [Connection(descriptor) for descriptor in descriptors]
        context: Any = multiprocessing.get_context(method)
        process: BaseProcess = context.Process(target=serve, args=(*ends, self._preload))
        process.start()
        for end in ends:
            end.close()
        self._processes[process.pid or 0] = process
        return process.pid

    def status(self, pid: int) -> int | None:
        process = self._processes.get(pid)
        if process is None:  # the child of an earlier host
            return None
        process.join(_REAP_SECONDS)
        return process.exitcode

    def forget(self, pids: list[int]) -> None:
        """Reap retired workers and what they had started, now or at a later call."""
        self._retired += [self._processes.pop(pid) for pid in pids if pid in self._processes]
        self._retired = [
            each for each in self._retired if each.exitcode is None or _has_orphans(each.pid or 0)
        ]

    def stop(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        for process in multiprocessing.active_children():
            process.join(_REAP_SECONDS)


def _has_orphans(group: int) -> bool:
    try:
        while os.waitid(os.P_PGID, group, os.WEXITED | os.WNOHANG):
            pass
    except ChildProcessError:
        return False
    return True


def main(control_descriptor: int, parent_pipe: int) -> None:
    die_with(parent_pipe)
    # Adopt a killed worker's children, since a container's first process may never reap them.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    control = socket.socket(fileno=control_descriptor)
    control.set_inheritable(False)
    setup = json.loads(control.recv(1 << 16))
    import_and_freeze(setup["preload"])
    # A forkserver cannot import our own modules until a child has run the entry script.
    libraries = [name for name in setup["preload"] if not name.startswith("repro")]
    multiprocessing.set_forkserver_preload(libraries)
    reply = answer({"call": setup["call"], "arguments": {}}) if setup["call"] else {"result": None}
    gc.freeze()  # so that forked workers neither scan nor copy what was imported
    children = _Children(setup["preload"])
    while True:
        control.send(json.dumps(reply).encode())
        message, descriptors, _, _ = socket.recv_fds(control, 1 << 16, 4)
        if not message:
            break
        request = json.loads(message)
        children.forget(request["retired"])
        if "start" in request:
            reply = {"result": children.start(request["start"], descriptors)}
        else:
            reply = {"result": children.status(request["status"])}
    children.stop()
    kill_group(os.getpid())  # takes the forkserver and the resource tracker along
