"""What a campaign reports as it goes. A journal is these events, one JSON object a line."""

from typing import Any

from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.kernel import Data, Kernel
from repro.model.plan import Plan
from repro.model.record import Record
from repro.model.verdict import CellResult, Outcome, Symptom

JOURNAL_FORMAT = (
    2  # 1 lacks InvalidSchedule, Skipped, Remark, Fixed and Returned, and the fields with defaults
)


class Event(Data, frozen=True, tag_field="event", forbid_unknown_fields=False):
    pass


class Started(Event, frozen=True, tag="started"):
    """The first line, and one more for each resumption."""

    format: int
    plan: Plan
    store: str
    date: str
    id: str | None = None  # the first one names the campaign in a history


class Joined(Event, frozen=True, tag="joined"):
    """A process begins to fuzz."""

    release: str
    ran_on: dict[str, str]


class Ran(Event, frozen=True, tag="ran"):
    """One drawn case has been swept."""

    family: str
    outcome: Outcome
    primitives: tuple[str, ...] = ()
    wrong_on_purpose: bool = False
    executed: bool = False  # a kernel not seen before ran in both cells
    repeated: bool = False
    spared: bool = False  # a known trap, shown by the cpu executor and kept off the GPU
    reason: str | None = None  # why it was rejected or not checked
    seconds: dict[str, float] = {}  # noqa: RUF012 (by stage)
    checks: tuple[str, ...] = ()  # these two as in a Verdict, unless the kernel was a repeat
    unanswered: dict[str, str] = {}  # noqa: RUF012
    retried: str | None = None  # what went wrong before it ran again


class Failed(Event, frozen=True, tag="failed"):
    """A failure that needs investigation. It stays open until an event with its `id` settles it."""

    id: str
    case: Case
    symptom: Symptom
    provenance: dict[str, Any]
    cause: Cause | None = None  # where it identifies a defect


class Attributed(Event, frozen=True, tag="attributed"):
    """A failure is a known fault's. No `signature` means that it did not happen again in a new process."""

    id: str | None
    signature: str | None
    seconds: float = 0
    fault: str | None = None
    title: str | None = None  # tells defects apart, where the signature does not
    cause: Cause | None = None
    path: str | None = None  # of the stored case, unless this campaign found it
    family: str | None = None  # these two where no Failed has them
    batch_seed: int | None = None
    case: Case | None = None  # now and then, as an example


class InvalidSchedule(Event, frozen=True, tag="mistake"):
    """A generated schedule is wrong, and TVM is not. Only a process's first of each kind has its `case`."""

    signature: str
    cause: Cause | None = None
    case: Case | None = None


class Found(Event, frozen=True, tag="found"):
    """A failure has been shrunk and confirmed, and is none of the known faults."""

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
    fault: str | None = None
    title: str | None = None
    cause: Cause | None = None


class Skipped(Event, frozen=True, tag="passed_over"):
    """The harness failed twice on one case, in the sweep or in the investigation that `id` names."""

    id: str
    case: Case | None  # None where it cannot even be written down
    error: str


class Remark(Event, frozen=True, tag="remark"):
    """Something that the summary should say, such as a check that this machine lacks."""

    text: str


class Fixed(Event, frozen=True, tag="fixed"):
    """A stored open case passes. The ledger writes that into its file, so no later campaign says it again."""

    path: str
    release: str
    mended: Kernel | None = None  # for a user's own kernel: what its family now draws in its place


class Returned(Event, frozen=True, tag="returned"):
    """A stored fixed case fails. Its file stays as it is, so that its test fails too."""

    path: str
    title: str
    fault: str | None
    record: Record  # as it would be marked now
    is_the_same: bool  # it fails as the defect that it was stored for


AnyEvent = (
    Started
    | Joined
    | Ran
    | Failed
    | Attributed
    | InvalidSchedule
    | Found
    | Stored
    | Skipped
    | Remark
    | Fixed
    | Returned
)
