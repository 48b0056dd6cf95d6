"""One campaign over several processes: Shards fuzz, and one Coordinator keeps the ledger.

They exchange bytes through whatever `send` they are given, so they may share a process or only a network.
"""

import contextlib
import queue
import threading
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from repro.check.harness import Harness
from repro.fuzz.campaign import Campaign
from repro.fuzz.events import AnyEvent, Event, Failed, Found, Returned
from repro.fuzz.ledger import Ledger
from repro.fuzz.summary import Summary
from repro.model.errors import HarnessError, MachineError
from repro.model.plan import Plan
from repro.model.record import Record


class Hello(Event, frozen=True, tag="hello"):
    """Asks for an Assignment."""


class Goodbye(Event, frozen=True, tag="goodbye"):
    """Asks for a Receipt, which shows that every earlier event was taken."""

    error: str | None = None
    machine_failed: bool = False  # the error is a MachineError


class Assignment(Event, frozen=True, tag="assignment"):
    plan: Plan
    stream: str
    known: dict[str, Record]  # by path
    left_open: list[Failed]


class Learn(Event, frozen=True, tag="learn"):
    """Tells every shard of a defect that one of them has found."""

    record: Record


class Receipt(Event, frozen=True, tag="receipt"):
    new: list[tuple[str, str]]  # the title and path of each defect that this process was first to find
    nothing_checked: str | None  # of the whole campaign so far


class Abort(Event, frozen=True, tag="stop"):
    error: str


Request = Hello | Goodbye | AnyEvent
Reply = Assignment | Learn | Receipt | Abort

encode = msgspec.json.encode
decode_request = msgspec.json.Decoder(Request).decode
decode_reply = msgspec.json.Decoder(Reply).decode


Send = Callable[[bytes], None]


class Coordinator:
    """Gives each shard its plan and a stream of seeds, journals its events, and tells all of new defects.

    Any thread may call `hear`. The first shard rechecks the store, and takes the failures left open before a
    resumption. If the ledger cannot be written, `error` says why and every shard is told to stop.
    """

    def __init__(self, ledger: Ledger) -> None:
        self.error: str | None = None
        self.machine_failed = False
        self.ledger = ledger
        self._lock = threading.RLock()
        self._listeners: dict[int, Send] = {}
        self._new: dict[int, list[tuple[str, str]]] = {}
        self._left_open = list(self.ledger.tally.open_failures.values())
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
                send(encode(Receipt(new, self.ledger.nothing_checked())))
            else:
                try:
                    stored = self.ledger.take(request)
                except OSError as error:
                    self.error = f"{error.filename}: {error.strerror}"
                    self._tell_all(Abort(self.error))
                    return
                if isinstance(request, Returned) and request.is_the_same:
                    self._tell_all(Learn(request.record))
                if isinstance(request, Found) and stored is not None:
                    self._tell_all(Learn(request.record))
                if stored is not None and stored.is_new:
                    self._new.setdefault(sender, []).append((stored.title or stored.signature, stored.path))

    def close(self, error: str | None) -> Summary | None:
        """Write the run's files and return its summary, or None if they could not be written."""
        self.error = self.error or error
        try:
            return self.ledger.close(self.error)
        except OSError as failure:
            self.error = self.error or f"{failure.filename}: {failure.strerror}"
            return None

    def _assign(self, sender: int, send: Send) -> None:
        self._listeners[sender] = send
        self._streams += 1
        left_open, self._left_open = self._left_open, []
        plan = self.ledger.remaining()
        plan = plan if self._streams == 1 else replace(plan, recheck=False)
        send(encode(Assignment(plan, str(self._streams), self.ledger.known, left_open)))

    def _new_though_stored(self) -> list[tuple[str, str]]:
        """Return the surges and returns. They belong to no one shard, so the last to finish reports them."""
        findings = self.ledger.summary().new
        return [(f"{each.title}: {each.why_new}", each.case or "") for each in findings if each.why_new]

    def _tell_all(self, reply: Reply) -> None:
        for send in self._listeners.values():
            send(encode(reply))


_REPLY_SECONDS = 300


class Shard:
    """Runs a Campaign on the coordinator's plan. It writes nothing: every event goes out through `send`."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._replies: queue.Queue[Assignment | Receipt | Abort] = queue.Queue()
        self._learnt: queue.SimpleQueue[Record] = queue.SimpleQueue()
        self._stop: Abort | None = None

    def hear(self, message: bytes) -> None:
        """Take one of the coordinator's messages, from any thread."""
        reply = decode_reply(message)
        if isinstance(reply, Learn):
            self._learnt.put(reply.record)
            return
        if isinstance(reply, Abort):
            self._stop = reply
        self._replies.put(reply)

    def run(self, harness: Harness) -> Receipt:
        """Fuzz to the end of the plan. On return, the coordinator has taken every event."""
        assignment = self._ask(Hello())
        assert isinstance(assignment, Assignment)

        def emit(event: AnyEvent) -> None:
            if self._stop is not None:
                raise HarnessError(self._stop.error)
            self._send(encode(event))
            with contextlib.suppress(queue.Empty):
                while True:
                    campaign.known.learn(self._learnt.get_nowait())

        try:
            campaign = Campaign(harness, assignment.plan, assignment.known, emit, assignment.stream)
            campaign.run(assignment.left_open)
        except Exception as error:
            self._send(encode(Goodbye(str(error), isinstance(error, MachineError))))
            raise
        receipt = self._ask(Goodbye())
        assert isinstance(receipt, Receipt)
        return receipt

    def _ask(self, request: Hello | Goodbye) -> Assignment | Receipt:
        wanted = Assignment if isinstance(request, Hello) else Receipt
        self._send(encode(request))
        while True:
            try:
                reply = self._replies.get(timeout=_REPLY_SECONDS)
            except queue.Empty:
                raise HarnessError("the campaign's coordinator does not answer") from None
            if isinstance(reply, Abort):
                raise HarnessError(reply.error)
            if isinstance(reply, wanted):
                return reply
