"""The harness's handle on a host: the parent process from which a cell's workers start."""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from repro.isolate.parent_death import kill_group
from repro.isolate.worker import START_SECONDS, Worker, WorkerKilled, log_tail, open_log, result_of
from repro.model.errors import HarnessError, InputError

_ENTRY = Path(__file__).with_name("entry.py")
_STOP_SECONDS = 15
# A parent with threads is not safe to fork, and NumPy would start some.
_SINGLE_THREADED = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TVM_NUM_THREADS": "1"}
# By default glibc hands TVM's or NVRTC's heap back after each case, and the next pays page faults for it.
_KEEP_THE_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}


class Host:
    """A host process, started on first use and again if it is killed. Any thread may ask for a worker.

    `preload` is imported in the host and every worker. `setup`, a "module:function", runs in the host alone.
    """

    def __init__(
        self,
        preload: Sequence[str] = (),
        setup: str | None = None,
        python: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._setup = {"preload": list(preload), "call": setup}
        self._python = python or sys.executable
        self._environment = {**_SINGLE_THREADED, **_KEEP_THE_HEAP, **(environment or {})}
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._ready = self._closed = False
        self._workers: set[Worker] = set()
        self._retired: list[int] = []

    def launch(self) -> None:
        """Start the process and its slow imports, without waiting for them."""
        with self._lock:
            if self._closed:
                raise HarnessError("the harness is shutting down")
            if self._process is not None and self._process.poll() is not None and self._ready:
                self._release()
            if self._process is None:
                self._begin()

    def start(self, method: str) -> Worker:
        """Start a worker, and wait until it is ready for calls. The caller closes it."""
        worker = Worker(lambda ends: self._start(method, ends), self._exit_status, self._forget)
        self._workers.add(worker)
        try:
            worker.wait_until_ready()
        except BaseException:
            worker.close()
            raise
        return worker

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.kill()
        if self._process is not None and not self._ready:
            kill_group(self._process.pid)  # a thread may hold the lock, waiting for the imports
        with self._lock:
            if self._process is not None:
                self._release()

    def _begin(self) -> None:
        control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        their_pipe, parent_pipe = os.pipe()
        log = open_log()
        ends = (theirs.fileno(), their_pipe)
        control.send(json.dumps(self._setup).encode())
        try:
            process = subprocess.Popen(
                [self._python, str(_ENTRY), *map(str, ends)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=ends,
                start_new_session=True,  # Ctrl-C reaches the harness alone, which then ends the rest
                env=os.environ | self._environment,
            )
        except OSError as error:
            control.close()
            log.close()
            os.close(parent_pipe)
            raise InputError(f"cannot run the interpreter {self._python}: {error.strerror}") from None
        finally:
            theirs.close()
            os.close(their_pipe)
        self._control, self._parent_pipe, self._log, self._ready = control, parent_pipe, log, False
        self._process = process

    def _release(self) -> None:
        assert self._process is not None
        self._control.close()  # which tells the host to reap its workers and exit
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        kill_group(self._process.pid)
        self._process.wait()
        os.close(self._parent_pipe)
        self._log.close()
        self._process = None

    def _start(self, method: str, ends: list[int]) -> int:
        with self._lock:
            self.launch()
            if not self._ready:
                reply = self._receive()
                if "result" not in reply:  # its set-up failed, so the next caller must get a new host
                    self._release()
                result_of(reply)
                self._ready = True
            return int(self._ask({"start": method}, ends))

    def _exit_status(self, pid: int) -> int | None:
        with self._lock:
            if self._closed or self._process is None:
                raise HarnessError("the harness is shutting down")
            status: int | None = self._ask({"status": pid}, [])
            return status

    def _forget(self, worker: Worker) -> None:
        self._workers.discard(worker)
        self._retired.append(worker.pid)

    def _ask(self, request: dict[str, Any], ends: list[int]) -> Any:
        retired = [self._retired.pop() for _ in range(len(self._retired))]
        with contextlib.suppress(OSError):  # a dead host is reported below
            socket.send_fds(self._control, [json.dumps({**request, "retired": retired}).encode()], ends)
        return result_of(self._receive())

    def _receive(self) -> dict[str, Any]:
        assert self._process is not None
        watcher = select.poll()
        watcher.register(self._control, select.POLLIN)
        give_up = time.monotonic() + START_SECONDS
        # Forked workers hold the host's end too, so its death may not show as end-of-file.
        while not watcher.poll(200) and self._process.poll() is None and time.monotonic() < give_up:
            pass
        with contextlib.suppress(OSError):
            if message := self._control.recv(1 << 16, socket.MSG_DONTWAIT):
                reply: dict[str, Any] = json.loads(message)
                return reply
        was_ready, last_line = self._ready, log_tail(self._log).rpartition("\n")[2]
        kill_group(self._process.pid)
        self._release()
        if was_ready:
            raise WorkerKilled("the parent process of the workers was killed from outside")
        raise HarnessError(f"{self._python} could not start a worker: {last_line or 'it printed no error'}")
