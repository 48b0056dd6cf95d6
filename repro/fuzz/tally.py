"""The state of a campaign, as a fold over its events. Its size does not grow with the number of cases."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from repro.fuzz import events
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.verdict import CellResult
from repro.store.index import Index

_REASONS_KEPT = 50
_SKIPPED_KEPT = 100  # as case files; the journal has them all
_BATCHES_IN_FLIGHT = 256


@dataclass
class Hits:
    """How often, and in which families, a campaign hit one defect."""

    first_seen: float  # seconds into the campaign
    fault: str | None
    signature: str
    cause: Cause | None
    count: int = 0
    path: str | None = None
    is_new: bool = False
    cells: tuple[CellResult, ...] = ()
    by_family: Counter[str] = field(default_factory=Counter)
    batches: Counter[str] = field(default_factory=Counter)  # the batches with a hit, by family
    examples: dict[str, Case] = field(default_factory=dict)  # the latest, by family
    _recent: deque[int | None] = field(default_factory=lambda: deque(maxlen=_BATCHES_IN_FLIGHT))

    def note_origin(self, family: str | None, batch_seed: int | None, case: Case | None) -> None:
        if family is None:
            return
        self.by_family[family] += 1
        if batch_seed not in self._recent:
            self._recent.append(batch_seed)
            self.batches[family] += 1
        if case is not None:
            self.examples[family] = case


class Tally:
    """A campaign's counts and open failures. The same events give the same tally, so a journal holds it."""

    def __init__(self, entries: Iterable[tuple[float, events.AnyEvent]] = ()) -> None:
        self.started: events.Started | None = None
        self.starts = 0
        self.joined: events.Joined | None = None
        self.seconds = 0.0
        self.totals: Counter[str] = Counter()
        self.by_family: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.by_primitive: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.not_checked_because: Counter[str] = Counter()
        self.rejected_because: Counter[str] = Counter()
        self.retried_because: Counter[str] = Counter()
        self.unanswered_because: Counter[str] = Counter()
        self.remarks: Counter[str] = Counter()
        self.checks: Counter[str] = Counter()
        self.skipped: list[events.Skipped] = []
        self.stage_seconds: defaultdict[str, float] = defaultdict(float)
        self.hits: dict[str, Hits] = {}  # by title
        self.invalid_schedules: Counter[str] = Counter()  # by signature, as are their examples
        self.invalid_examples: dict[str, events.InvalidSchedule] = {}
        self.open_failures: dict[str, events.Failed] = {}
        self.unconfirmed: list[events.Failed] = []
        self.unstored: dict[str, events.Found] = {}
        self.fixed: dict[str, events.Fixed] = {}  # by path, as are those that returned
        self.returned: dict[str, events.Returned] = {}
        self._being_stored: dict[str, events.Failed | None] = {}
        for at, event in entries:
            self.take(at, event)

    @property
    def release(self) -> str:
        return self.joined.release if self.joined else "0.0"

    @property
    def executor(self) -> str:
        """The executor's name, with the architecture if one was asked for, since rates depend on both."""
        ran_on = self.joined.ran_on if self.joined else {}
        return " ".join(ran_on[name] for name in ("executor", "arch") if name in ran_on)

    def nothing_checked(self) -> str | None:
        """Return why nothing was checked, or None if a kernel ran or faults outnumber the unchecked cases."""
        totals = self.totals
        has_run = totals["pass"] or totals["executed"] or totals["spared"]
        if has_run or totals["fault"] > totals["not_checked"]:
            return None
        if not totals["cases"]:
            return "nothing was checked: the campaign ended before its first case"
        reasons = (self.rejected_because + self.not_checked_because).most_common(1)
        counts = f"{totals['rejected']} were rejected and {totals['not_checked']} not checked"
        why = f" ({reasons[0][0]})" if reasons else ""
        return f"nothing was checked: of {totals['cases']} cases, {counts}{why}"

    def stored_case(self, title: str, stored: Index[Path]) -> Path | None:
        """Return the file of a defect that was hit.

        It is found by its title if the store has moved, or if the journal has format 1 and names no file.
        """
        path = Path(self.hits[title].path or "")
        return path if path in stored.records else next(iter(stored.with_title([title], self.release)), None)

    def take(self, at: float, event: events.AnyEvent) -> None:
        self.seconds = max(self.seconds, at)
        match event:
            case events.Started():
                self.started = self.started or event
                self.starts += 1
            case events.Joined():
                self.joined = event
            case events.Ran():
                self._count(event)
            case events.Failed():
                self.open_failures[event.id] = event
            case events.Attributed():
                failed = self.open_failures.pop(event.id or "", None)
                self.stage_seconds["investigate"] += event.seconds
                if event.signature is not None:
                    hits = self._hit(at, event, event.signature, failed)
                    hits.note_origin(event.family, event.batch_seed, event.case)
                elif failed is not None:
                    self.unconfirmed.append(failed)
            case events.Found():
                self._being_stored[event.id] = self.open_failures.pop(event.id, None)
                self.stage_seconds["investigate"] += event.seconds
                self.unstored[event.id] = event
            case events.Stored():
                found = self.unstored.pop(event.id, None)
                hits = self._hit(at, event, event.signature, self._being_stored.pop(event.id, None))
                hits.is_new |= event.is_new
                if found is not None and not hits.cells:
                    hits.cells = found.cells
            case events.InvalidSchedule():
                _count_reason(self.invalid_schedules, event.signature)
                if event.signature in self.invalid_schedules:
                    self.invalid_examples.setdefault(event.signature, event)
            case events.Skipped():  # its failure stays open, since it may be new
                self.totals["passed_over"] += 1
                self.skipped += [event] * (len(self.skipped) < _SKIPPED_KEPT)
            case events.Remark():
                _count_reason(self.remarks, event.text)
            case events.Fixed():
                self.fixed[event.path] = event
            case events.Returned():
                self.returned[event.path] = event

    def _hit(
        self,
        at: float,
        event: events.Attributed | events.Stored,
        signature: str,
        failed: events.Failed | None,
    ) -> Hits:
        hits = self.hits.setdefault(event.title or signature, Hits(at, event.fault, signature, event.cause))
        hits.count, hits.path = hits.count + 1, event.path or hits.path
        if failed is not None:
            hits.note_origin(
                failed.provenance.get("family"), failed.provenance.get("batch_seed"), failed.case
            )
        return hits

    def _count(self, ran: events.Ran) -> None:
        flags = [it for it in ("wrong_on_purpose", "executed", "repeated", "spared") if getattr(ran, it)]
        primitives = (self.by_primitive[name] for name in ran.primitives)
        for row in (self.totals, self.by_family[ran.family], *primitives):
            row.update(["cases", ran.outcome, *flags])
        for stage, seconds in ran.seconds.items():
            self.stage_seconds[stage] += seconds
        self.checks.update(ran.checks)
        for tool, reason in ran.unanswered.items():
            _count_reason(self.unanswered_because, f"{tool}: {reason}")
        _count_reason(self.retried_because, ran.retried)
        _count_reason(
            self.rejected_because if ran.outcome == "rejected" else self.not_checked_because, ran.reason
        )


def _count_reason(reasons: Counter[str], reason: str | None) -> None:
    if reason:
        reasons[reason if reason in reasons or len(reasons) < _REASONS_KEPT else "other reasons"] += 1
