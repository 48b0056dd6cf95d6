"""What a campaign reports as it goes. A journal is these events, one JSON object a line."""

from typing import Any

from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.kernel import Data, Kernel
from repro.model.plan import Plan
from repro.model.record import Record
from repro.model.verdict import CellResult, Outcome, Symptom

JOURNAL_FORMAT = 2  # 1 lacks InvalidSchedule, Skipped, Remark, Fixed, Returned and the fields with defaults


class Event(Data, frozen=True, tag_field="event", forbid_unknown_fields=False):
    pass


class Started(Event, frozen=True, tag="started"):
    """The journal's first line, and one more for each resumption."""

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
    """One drawn case has had its first run."""

    family: str
    outcome: Outcome
    primitives: tuple[str, ...] = ()
    wrong_on_purpose: bool = False
    executed: bool = False  # a kernel not seen before ran in both cells
    repeated: bool = False
    spared: bool = False  # a known trap, shown by the cpu executor and kept off the GPU
    reason: str | None = None  # why it was rejected or not checked
    seconds: dict[str, float] = {}  # noqa: RUF012 (by stage)
    checks: tuple[str, ...] = ()  # with `unanswered`, as in a Verdict; empty for a repeated kernel
    unanswered: dict[str, str] = {}  # noqa: RUF012
    retried: str | None = None  # the error after which it was run again


class Failed(Event, frozen=True, tag="failed"):
    """A failure needs investigation. It stays open until an Attributed or a Found has its `id`."""

    id: str
    case: Case
    symptom: Symptom
    provenance: dict[str, Any]
    cause: Cause | None = None  # where it identifies a defect


class Attributed(Event, frozen=True, tag="attributed"):
    """A failure is a known defect. With no `signature`, it did not happen again in a new process."""

    id: str | None
    signature: str | None
    seconds: float = 0
    fault: str | None = None
    title: str | None = None  # tells defects apart, where the signature does not
    cause: Cause | None = None
    path: str | None = None  # of the stored case, unless this campaign found it
    family: str | None = None  # with `batch_seed`, for a failure that had no Failed
    batch_seed: int | None = None
    case: Case | None = None  # on some hits, as an example


class InvalidSchedule(Event, frozen=True, tag="mistake"):
    """A generated schedule is wrong by accident. Only the first with each signature has its `case`."""

    signature: str
    cause: Cause | None = None
    case: Case | None = None


class Found(Event, frozen=True, tag="found"):
    """A failure has been shrunk and confirmed, and is none of the known defects."""

    id: str
    record: Record
    cells: tuple[CellResult, ...]
    seconds: float = 0


class Stored(Event, frozen=True, tag="stored"):
    """The ledger's answer to a Found: the defect's file, and its signature there."""

    id: str
    path: str
    signature: str
    is_new: bool
    fault: str | None = None
    title: str | None = None
    cause: Cause | None = None


class Skipped(Event, frozen=True, tag="passed_over"):
    """The harness failed twice on one case: in its first run, or in the investigation with this `id`."""

    id: str
    case: Case | None  # None if it cannot be encoded
    error: str


class Remark(Event, frozen=True, tag="remark"):
    """Something that the summary should say, such as a check that this machine lacks."""

    text: str


class Fixed(Event, frozen=True, tag="fixed"):
    """A stored open case passes. The ledger marks its file, so no later campaign reports it again."""

    path: str
    release: str
    mended: Kernel | None = None  # for a user's raw kernel: the repaired one that its family now draws


class Returned(Event, frozen=True, tag="returned"):
    """A stored fixed case fails. Its file stays as it is, so that its test fails too."""

    path: str
    title: str
    fault: str | None
    record: Record  # as it would be marked now
    is_the_same: bool  # it fails as the defect that it was stored for


_OfOneCase = Ran | Failed | Attributed | InvalidSchedule | Found | Stored | Skipped
AnyEvent = Started | Joined | Remark | Fixed | Returned | _OfOneCase
