"""The harness's handle on one worker: a call, with a deadline for each stage and a cap on memory."""

import contextlib
import fcntl
import json
import os
import select
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import IO, Any

import msgspec

from repro.isolate.memory import GIB, VARIABLE, memory_cap, resident_bytes
from repro.isolate.parent_death import kill_group
from repro.model.errors import HarnessError, InputError

START_SECONDS = 300  # importing TVM from a cold network disk can take minutes
_LOG_TAIL_BYTES = 4000
_POLL_SECONDS = 0.1  # between checks of a busy worker's stage and memory; most calls end sooner
_LONGEST_PAUSE_SECONDS = 1.0
# A process raises these on itself. Any other signal came from outside and says nothing of the work.
_CRASHES = frozenset(
    {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP}
)


class WorkerKilled(HarnessError):
    """Something outside ended a worker or its host."""


@dataclass
class WorkerLost(Exception):
    """The work itself ended the worker: it crashed, exited, or passed its deadline or its memory cap."""

    cause: str
    timed_out: bool
    stage: str | None
    note: Any
    log: str
    exited: bool = False  # it exited by itself, and did not crash
    outgrew_memory: bool = False  # this is no fault: a larger cap might have been enough


def open_log() -> IO[bytes]:
    log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as its process)
    fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)  # so that it can be emptied under a writer
    return log


def log_tail(log: IO[bytes]) -> str:
    start = max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES)
    return os.pread(log.fileno(), _LOG_TAIL_BYTES, start).decode(errors="replace").strip()


def result_of(reply: dict[str, Any]) -> Any:
    if "input_error" in reply:
        raise InputError(reply["input_error"])
    if "harness_error" in reply:
        raise HarnessError(reply["harness_error"])
    return reply["result"]


class _ProgressReader:
    """Reads the notices that a worker appends to its progress file during one call."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._offset, self._partial = descriptor, 0, b""

    def read_new(self) -> list[dict[str, Any]]:
        chunks = [self._partial]
        while chunk := os.pread(self._descriptor, 1 << 20, self._offset):
            chunks.append(chunk)
            self._offset += len(chunk)
        *lines, self._partial = b"".join(chunks).split(b"\n")
        return [json.loads(line) for line in lines]


class Worker:
    """One worker process, made by `Host.start`. One thread calls it at a time; any may `kill` it."""

    def __init__(
        self,
        launch: Callable[[list[int]], int],
        exit_status: Callable[[int], int | None],
        on_closed: Callable[["Worker"], None],
    ) -> None:
        self._exit_status, self._on_closed = exit_status, on_closed
        self._memory_cap = memory_cap()
        self._lock = threading.Lock()
        self.calls = 0
        self.alive = True
        ours, theirs = socket.socketpair()
        self._channel = Connection(ours.detach())
        self._watcher = select.poll()
        self._watcher.register(self._channel, select.POLLIN)
        self._log, self._progress = open_log(), open_log()
        their_pipe, self._parent_pipe = os.pipe()
        self.pid = 0
        try:
            self.pid = launch([theirs.fileno(), their_pipe, self._log.fileno(), self._progress.fileno()])
        except BaseException:
            self.close()
            raise
        finally:
            theirs.close()
            os.close(their_pipe)

    def wait_until_ready(self) -> None:
        try:
            self._receive(START_SECONDS)
        except WorkerLost as lost:
            raise HarnessError(f"a worker could not start ({lost.cause}): {lost.log}") from None

    def call(self, function: str, deadline: float, **arguments: Any) -> Any:
        """Call "module:function" in the worker. Each announced stage has `deadline` seconds."""
        self.calls += 1
        os.ftruncate(self._log.fileno(), 0)
        try:
            self._channel.send_bytes(msgspec.json.encode({"call": function, "arguments": arguments}))
        except OSError:
            self.kill()
            raise WorkerKilled("a worker ended while it was idle") from None
        return self._receive(deadline)

    def kill(self) -> None:
        with self._lock:
            if self.alive:
                self.alive = False
                if self.pid:
                    kill_group(self.pid)
                os.close(self._parent_pipe)

    def close(self) -> None:
        self.kill()
        self._channel.close()
        self._log.close()
        self._progress.close()
        self._on_closed(self)

    def _receive(self, deadline: float) -> Any:
        stage = note = None
        left = allowed = deadline
        counted, notices = time.monotonic(), _ProgressReader(self._progress.fileno())
        while left > 0:
            if has_ended := bool(self._watcher.poll(1000 * min(left, _POLL_SECONDS))):
                with contextlib.suppress(EOFError, OSError):
                    return result_of(msgspec.json.decode(self._channel.recv_bytes()))
            now = time.monotonic()
            # Time for which the harness itself was suspended, as by Ctrl-Z, is not charged to the worker.
            left, counted = left - min(now - counted, _LONGEST_PAUSE_SECONDS), now
            for notice in notices.read_new():
                stage, note = notice.get("stage", stage), notice.get("note", note)
                if "stage" in notice:
                    allowed = max(deadline, START_SECONDS) if notice["starting_up"] else deadline
                    left = allowed = min(allowed, notice["at_most"] or allowed)
            if has_ended:
                raise self._death(stage, note)
            self._require_memory_under_cap(stage)
        self.kill()
        raise WorkerLost(f"no answer within {allowed:g} s", True, stage, note, log_tail(self._log))

    def _require_memory_under_cap(self, stage: str | None) -> None:
        if resident_bytes(self.pid) > self._memory_cap:
            self.kill()
            cap = f"{self._memory_cap / GIB:.3g} GiB"
            cause = f"it used more than a worker's {cap} of memory (set {VARIABLE} to allow more)"
            # The note is dropped: it says what to blame for a crash or a hang, and this is neither.
            raise WorkerLost(cause, False, stage, None, log_tail(self._log), outgrew_memory=True)

    def _death(self, stage: str | None, note: Any) -> Exception:
        try:
            status = self._exit_status(self.pid)
        finally:
            self.kill()
        if status is not None and status < 0 and -status in _CRASHES:
            cause = f"{signal.Signals(-status).name} ({signal.strsignal(-status)})"
        elif status is not None and 0 <= status < 255:  # 255: its forkserver was lost
            cause = f"exit status {status}"
        else:
            how = f" by signal {-status}" if status is not None and status < 0 else ""
            return WorkerKilled(f"a worker was killed from outside{how}; the machine may be out of memory")
        return WorkerLost(cause, False, stage, note, log_tail(self._log), exited=status >= 0)
