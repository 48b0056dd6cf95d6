"""Sharing servers that take one client at a time, among threads and among this machine's processes."""

import contextlib
import hashlib
import os
import queue
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from repro.devices.rpc.link import LinkError, NoAnswer
from repro.devices.rpc.session import LEAVING_SECONDS, Session, connect, whole_seconds
from repro.devices.rpc.tracker import Address
from repro.isolate.worker import START_SECONDS
from repro.model.errors import HarnessError

TURN_SECONDS = 4.0  # for which a session takes new kernels; each new session creates a CUDA context
SPARE_SECONDS = 3.0  # of a session, for loading a kernel
BYTES_A_SECOND = 8 << 20  # as on a link of 100 Mbit/s; a slower one needs a longer timeout
_IDLE_SECONDS = 0.3
_POLL_SECONDS = 0.01
_ROUNDING_SECONDS = 1.0  # a session lasts for whole seconds


def patience_for(timeout: float) -> float:
    """Return how long to wait for a server: long enough for a similar client's session to end."""
    return timeout + SPARE_SECONDS + TURN_SECONDS + _ROUNDING_SECONDS


class ServerSlot:
    """Exclusive use of one server, with a session that stays open while kernels keep coming.

    A thread holds `busy` while it uses the slot. Other processes wait on a lock file, since the server's
    own queue has room for only one client.
    """

    def __init__(self, address: Address, number: int, closed: threading.Event) -> None:
        name = hashlib.blake2b(f"{address} {number}".encode(), digest_size=8).hexdigest()
        stem = Path(tempfile.gettempdir(), f"kernel-repro-{os.getuid()}-rpc-{name}")
        self._queue_lock = FileLock(f"{stem}.door", thread_local=False)
        self._server_lock = FileLock(f"{stem}.lock", thread_local=False)
        self._address, self._closed = address, closed
        self.busy = threading.Lock()
        self.session: Session | None = None
        self._idling: threading.Timer | None = None

    def open(self, patience: float, seconds: float) -> Session:
        self.hang_up()
        give_up = time.monotonic() + START_SECONDS + seconds
        try:
            # The next in line holds the queue lock, so the server's last user cannot jump ahead of it.
            self._wait_for(self._queue_lock, give_up)
            self._wait_for(self._server_lock, give_up)
        finally:
            self._queue_lock.release()
        self.session = connect(self._address, patience, seconds, self._closed)
        return self.session

    def hang_up(self) -> None:
        if self.session is not None:
            self.session.close()
        self.session = None
        self._server_lock.release()

    def hang_up_when_idle(self) -> None:
        def check() -> None:
            with self.busy:
                if self._idling is timer:
                    self.hang_up()

        if self._idling is not None:
            self._idling.cancel()
        self._idling = timer = threading.Timer(_IDLE_SECONDS, check)
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        """End the session. Call it once `closed` is set, which makes the slot's user give up."""
        if self.busy.acquire(timeout=2 * LEAVING_SECONDS):
            self.hang_up()
            self.busy.release()

    def _wait_for(self, lock: FileLock, give_up: float) -> None:
        while not self._closed.is_set():
            with contextlib.suppress(Timeout):
                lock.acquire(timeout=0.2, poll_interval=_POLL_SECONDS)
                return
            if time.monotonic() > give_up:
                raise NoAnswer(f"another local process is using {self._address}", "end it, or resume it")
        raise HarnessError("the harness is shutting down")


class ServerSlots:
    """A slot for each server at an address. Any thread may take a session, and waits for a free slot.

    `prepare` readies a new session, or raises if it must not be used. After a server gives no answer,
    callers fail at once for `patience` seconds, so that they do not each wait out the deadline.
    """

    def __init__(self, slots: list[ServerSlot], patience: float, prepare: Callable[[Session], None]) -> None:
        self._slots, self._patience, self._prepare = slots, patience, prepare
        self._free: queue.LifoQueue[ServerSlot] = queue.LifoQueue()
        self._unanswered: tuple[float, NoAnswer] | None = None
        self._start_seconds = 0.0  # that the last session took to be ready
        for slot in reversed(slots):
            self._free.put(slot)

    @contextlib.contextmanager
    def session(self, seconds: float, fresh: bool, is_reusable: Callable[[], bool]) -> Iterator[Session]:
        """Yield a session with at least `seconds` left, and not many more. A `fresh` one is never reused."""
        slot = self._free.get()
        try:
            with slot.busy:
                keep = False
                try:
                    yield self._session_on(slot, seconds, fresh)
                    keep = not fresh and is_reusable()
                except NoAnswer as no_answer:
                    if self._unanswered is None or self._unanswered[0] < time.monotonic():
                        self._unanswered = time.monotonic() + self._patience, no_answer
                    raise
                finally:
                    (slot.hang_up_when_idle if keep else slot.hang_up)()
        finally:
            self._free.put(slot)

    def close(self) -> None:
        for slot in self._slots:
            slot.close()

    def _session_on(self, slot: ServerSlot, seconds: float, fresh: bool) -> Session:
        if self._unanswered and time.monotonic() < self._unanswered[0]:
            raise LinkError(self._unanswered[1].reason, self._unanswered[1].remedy)
        # A server that does not fork imports TVM for each session, within the session's own time.
        least, turn = seconds + SPARE_SECONDS, max(TURN_SECONDS, 3 * self._start_seconds)
        most = least + 2 * turn + _ROUNDING_SECONDS
        if not fresh and slot.session and least <= slot.session.seconds_left <= most:
            return slot.session
        lasts = whole_seconds(self._start_seconds + least + turn)
        session = slot.open(self._patience, lasts)
        self._prepare(session)
        self._start_seconds = lasts - session.seconds_left
        return session
