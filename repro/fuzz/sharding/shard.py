"""One process's share of a sharded campaign."""

import queue
from collections.abc import Callable

from repro.check.harness import Harness
from repro.fuzz.campaign import Campaign
from repro.fuzz.events import AnyEvent
from repro.fuzz.sharding.messages import (
    Assignment,
    Goodbye,
    Hello,
    Learn,
    Receipt,
    Stop,
    decode_reply,
    encode,
)
from repro.model.errors import HarnessError, MachineError
from repro.model.record import Record

_REPLY_SECONDS = 300


class Shard:
    """Runs a Campaign on the coordinator's plan. It writes nothing: every event goes out through `send`."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._replies: queue.Queue[Assignment | Receipt | Stop] = queue.Queue()
        self._learnt: queue.SimpleQueue[Record] = queue.SimpleQueue()
        self._stop: Stop | None = None

    def hear(self, message: bytes) -> None:
        """Take one of the coordinator's messages, from any thread."""
        reply = decode_reply(message)
        if isinstance(reply, Learn):
            self._learnt.put(reply.record)
            return
        if isinstance(reply, Stop):
            self._stop = reply
        self._replies.put(reply)

    def run(self, harness: Harness) -> Receipt:
        """Fuzz to the plan's end. By the receipt, the coordinator has taken every event."""
        assignment = self._ask(Hello())
        assert isinstance(assignment, Assignment)

        def emit(event: AnyEvent) -> None:
            if self._stop is not None:
                raise HarnessError(self._stop.error)
            self._send(encode(event))
            for record in self._drain():
                campaign.known.learn(record)

        try:
            campaign = Campaign(harness, assignment.plan, assignment.known, emit, assignment.stream)
            campaign.run(assignment.left_open)
        except Exception as error:
            self._send(encode(Goodbye(str(error), isinstance(error, MachineError))))
            raise
        receipt = self._ask(Goodbye())
        assert isinstance(receipt, Receipt)
        return receipt

    def _drain(self) -> list[Record]:
        records = []
        while True:
            try:
                records.append(self._learnt.get_nowait())
            except queue.Empty:
                return records

    def _ask(self, request: Hello | Goodbye) -> Assignment | Receipt:
        wanted = Assignment if isinstance(request, Hello) else Receipt
        self._send(encode(request))
        while True:
            try:
                reply = self._replies.get(timeout=_REPLY_SECONDS)
            except queue.Empty:
                raise HarnessError("the campaign's coordinator does not answer") from None
            if isinstance(reply, Stop):
                raise HarnessError(reply.error)
            if isinstance(reply, wanted):
                return reply
