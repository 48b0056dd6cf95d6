"""What a fuzzing process and the coordinator say to each other, beside the campaign's events."""

import msgspec

from repro.fuzz.events import AnyEvent, Event, Failed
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
    record: Record


class Receipt(Event, frozen=True, tag="receipt"):
    new: list[tuple[str, str]]  # the title and path of each fault that this process was first to find
    nothing_checked: str | None  # of the whole campaign so far


class Stop(Event, frozen=True, tag="stop"):
    error: str


Request = Hello | Goodbye | AnyEvent
Reply = Assignment | Learn | Receipt | Stop

encode = msgspec.json.encode
decode_request = msgspec.json.Decoder(Request).decode
decode_reply = msgspec.json.Decoder(Reply).decode
