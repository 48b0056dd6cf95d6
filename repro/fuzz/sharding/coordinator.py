"""The side of a sharded campaign that owns the ledger."""

import threading
from collections.abc import Callable

from msgspec.structs import replace

from repro.fuzz.events import Found, Returned
from repro.fuzz.ledger import Ledger
from repro.fuzz.sharding.messages import (
    Assignment,
    Goodbye,
    Hello,
    Learn,
    Receipt,
    Stop,
    decode_request,
    encode,
)
from repro.fuzz.summary import Summary

Send = Callable[[bytes], None]


class Coordinator:
    """Gives each shard its plan and a stream of seeds, journals its events, and passes findings on to all.

    Any thread may call `hear`. Failures that an earlier part left open go to the first shard, which also
    rechecks the store. If the ledger cannot be written, `error` says why and every shard is told to stop.
    """

    def __init__(self, ledger: Ledger) -> None:
        self.error: str | None = None
        self.machine_failed = False
        self._ledger = ledger
        self._lock = threading.RLock()
        self._listeners: dict[int, Send] = {}
        self._new: dict[int, list[tuple[str, str]]] = {}
        self._left_open = list(self._ledger.tally.open_failures.values())
        self._streams = 0

    def hear(self, sender: int, message: bytes, send: Send) -> None:
        """Take one message. `sender` tells shards apart, and `send` reaches that one."""
        request = decode_request(message)
        with self._lock:
            if isinstance(request, Hello):
                self._assign(sender, send)
            elif isinstance(request, Goodbye):
                self.error = self.error or request.error
                self.machine_failed |= request.machine_failed
                self._listeners.pop(sender, None)
                new = self._new.pop(sender, []) + ([] if self._listeners else self._new_though_stored())
                send(encode(Receipt(new, self._ledger.nothing_checked())))
            else:
                try:
                    stored = self._ledger.take(request)
                except OSError as error:
                    self.error = f"{error.filename}: {error.strerror}"
                    self._tell_all(encode(Stop(self.error)))
                    return
                if isinstance(request, Returned) and request.is_the_same:
                    self._tell_all(encode(Learn(request.record)))
                if isinstance(request, Found) and stored is not None:
                    self._tell_all(encode(Learn(request.record)))
                    if stored.is_new:
                        self._new.setdefault(sender, []).append(
                            (stored.title or stored.signature, stored.path)
                        )

    def close(self, error: str | None) -> Summary | None:
        """Write the run's files. None if they could not be written."""
        self.error = self.error or error
        try:
            return self._ledger.close(self.error)
        except OSError as failure:
            self.error = self.error or f"{failure.filename}: {failure.strerror}"
            return None

    def _assign(self, sender: int, send: Send) -> None:
        self._listeners[sender] = send
        self._streams += 1
        left_open, self._left_open = self._left_open, []
        plan = self._ledger.remaining()
        plan = plan if self._streams == 1 else replace(plan, recheck=False)
        send(encode(Assignment(plan, str(self._streams), self._ledger.known, left_open)))

    def _new_though_stored(self) -> list[tuple[str, str]]:
        """Surges and returns belong to the whole campaign, so the last shard to finish answers for them."""
        findings = self._ledger.summary().new
        return [(f"{each.title}: {each.why_new}", each.case or "") for each in findings if each.why_new]

    def _tell_all(self, message: bytes) -> None:
        for send in self._listeners.values():
            send(message)
