"""What a campaign reports as it goes. A journal is these events, one JSON object a line."""

from typing import Any

from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import Record
from repro.model.verdict import CellResult, Outcome, Symptom

JOURNAL_FORMAT = 1


class Plan(Data, frozen=True):
    """It ends at `cases` or after `seconds`, whichever is given."""

    seed: int
    families: tuple[str, ...] = ()
    cases: int | None = None
    seconds: float | None = None
    shrink_seconds: float = 60

    def __post_init__(self) -> None:
        if (self.cases is None) == (self.seconds is None):
            raise InputError("a campaign needs either a number of cases or a duration, not both")
        if not (0 <= (self.cases or self.seconds or 0) < 1e12 and 0 <= self.shrink_seconds < 1e12):
            raise InputError("a campaign's length and shrinking time must be finite and not negative")


class Event(Data, frozen=True, tag_field="event", forbid_unknown_fields=False):
    pass


class Started(Event, frozen=True, tag="started"):
    """The first line, and one more for each resumption."""

    format: int
    plan: Plan
    store: str
    date: str


class Joined(Event, frozen=True, tag="joined"):
    """A process begins to fuzz."""

    release: str
    ran_on: dict[str, str]


class Ran(Event, frozen=True, tag="ran"):
    family: str
    outcome: Outcome
    primitives: tuple[str, ...] = ()
    wrong_on_purpose: bool = False
    executed: bool = False  # a kernel not seen before ran in both cells
    repeated: bool = False
    spared: bool = False  # a known trap, shown by the cpu executor and kept off the GPU
    reason: str | None = None
    seconds: dict[str, float] = {}  # noqa: RUF012 (by stage)


class Failed(Event, frozen=True, tag="failed"):
    """A failure that needs investigation. It stays open until an event with its `id` settles it."""

    id: str
    case: Case
    symptom: Symptom
    provenance: dict[str, Any]


class Attributed(Event, frozen=True, tag="attributed"):
    """A failure is a known fault's. No `signature` means that it did not happen again in a new process."""

    id: str | None
    signature: str | None
    seconds: float = 0


class Found(Event, frozen=True, tag="found"):
    id: str
    record: Record
    cells: tuple[CellResult, ...]
    seconds: float = 0


class Stored(Event, frozen=True, tag="stored"):
    """The ledger's answer to a Found: the file, and the signature under which it is kept."""

    id: str
    path: str
    signature: str
    is_new: bool


AnyEvent = Started | Joined | Ran | Failed | Attributed | Found | Stored
