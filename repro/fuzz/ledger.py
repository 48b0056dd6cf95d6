"""The one writer of a campaign: its journal, its store, and the files that it leaves."""

import contextlib
import datetime
import secrets
import threading
import time
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from repro.fuzz.events import JOURNAL_FORMAT, AnyEvent, Fixed, Found, Remark, Started, Stored
from repro.fuzz.journal import Journal, has_journal
from repro.fuzz.pages import remove_stale_pages, require_no_pages, summary_lines, write_pages
from repro.fuzz.summary import Summary, invalid_schedule_file, summarise, surge_example
from repro.fuzz.surges import record_first_rates
from repro.fuzz.tally import Tally
from repro.model.casefile import SUFFIX, encode_record, read_record
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.record import Record
from repro.store.dedup import fault_of, title_of, with_own_title
from repro.store.files import write_record
from repro.store.folder import Store
from repro.store.layout import JOURNAL, UNSETTLED
from repro.store.lifecycle import as_fixed

RUNS = Path("reports/runs")


def new_run_folder(parent: Path = RUNS) -> Path:
    return parent / f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def latest_run_folder(parent: Path = RUNS) -> Path:
    journals = sorted(parent.glob(f"*/{JOURNAL}"), key=lambda path: path.stat().st_mtime)
    if not journals:
        raise InputError(f"there is no campaign to resume in {parent}: give its folder with --out")
    return journals[-1].parent


class Ledger:
    """Journals each event before it acts on it, so a kill at any moment loses nothing that was taken.

    Any thread may call it. The defects in `also_known` count as known, but new ones go to `store`. An earlier
    campaign in `out` is continued under `resume`; otherwise its journal is renamed.
    """

    def __init__(
        self, plan: Plan, store: Path, out: Path, also_known: Path | None = None, resume: bool = False
    ) -> None:
        self.out, self._store = out, Store(store)
        self._store.require_writable()
        self._stores = [self._store, *([Store(also_known)] if also_known else [])]
        contents = [each.read() for each in self._stores]
        self.known = {str(path): record for each in contents for path, record in each.records.items()}
        self._lock = threading.Lock()
        self._closed = False
        if not has_journal(out):
            require_no_pages(out)
        self._journal = Journal(out)
        remove_stale_pages(out)
        if not resume and self._journal.path.stat().st_size:
            stamp = new_run_folder().name
            self._journal.path.rename(out / f"journal-{stamp}.jsonl")
            with contextlib.suppress(FileNotFoundError):
                (out / UNSETTLED).rename(out / f"{UNSETTLED}-{stamp}")
            self._journal.close()
            self._journal = Journal(out)
        self.tally = Tally(self._journal.read())
        self._unsettled_before = self._unsettled()
        self.plan = plan
        self._zero = time.monotonic() - self.tally.seconds
        today = datetime.date.today().isoformat()
        self.take(Started(JOURNAL_FORMAT, plan, str(store.absolute()), today, secrets.token_hex(6)))
        for why in (why for each in contents for why in each.damaged.values()):
            self.take(Remark(f"a stored case was skipped, so its defect may be reported as new: {why}"))
        for found in list(self.tally.unstored.values()):
            self._store_found(found, is_retry=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            self.close()
            return
        with contextlib.suppress(OSError):  # a full disk would hide the error that ended the campaign
            self.close("interrupted" if isinstance(error, KeyboardInterrupt) else str(error))

    def remaining(self) -> Plan:
        """Return what is left of the plan, with a seed that no earlier part of the campaign used."""
        plan = self.plan
        return replace(
            plan,
            seed=plan.seed + (self.tally.starts - 1) * (1 << 32),
            cases=None if plan.cases is None else max(0, plan.cases - self.tally.totals["cases"]),
            seconds=None if plan.seconds is None else max(0, plan.seconds - (time.monotonic() - self._zero)),
        )

    def take(self, event: AnyEvent) -> Stored | None:
        """Journal an event. For a Found, also store the defect, and return where it went."""
        with self._lock:
            if self._closed:  # from a thread that outlived an interruption
                return None
            self._write(event)
            if isinstance(event, Fixed):
                self._mark_fixed(event)
            return self._store_found(event) if isinstance(event, Found) else None

    def nothing_checked(self) -> str | None:
        with self._lock:
            return self.tally.nothing_checked()

    def summary(self) -> Summary:
        with self._lock:
            return summarise(self.tally, self._records(), self.out)

    def summary_lines(self, summary: Summary) -> list[str]:
        return summary_lines(summary, {Path(path): record for path, record in self.known.items()})

    def close(self, error: str | None = None) -> Summary:
        """Write the run's files, with a case file for each unexamined, unconfirmed or skipped case."""
        with self._lock:
            self._closed = True
            try:
                self._write_unsettled()
                self._write_invalid_schedules()
                records = self._records()
                summary = replace(summarise(self.tally, records, self.out), error=error)
                write_pages(summary, records | self._write_surges(summary), self.out)
                record_first_rates(self._store, self.tally)
                return summary
            finally:
                self._journal.close()

    def _unsettled(self) -> dict[Path, Record]:
        failures = (*self.tally.open_failures.values(), *self.tally.unconfirmed)
        records = {
            it.id: Record(it.case, description=str(it.symptom), provenance=it.provenance) for it in failures
        }
        records |= {it.id: Record(it.case, description=it.error) for it in self.tally.skipped if it.case}
        return {self.out / UNSETTLED / f"{name}{SUFFIX}": record for name, record in records.items()}

    def _write_unsettled(self) -> None:
        """Update unsettled/. The file of a failure closed since is deleted, unless it has been edited."""
        now = self._unsettled()
        for path, record in self._unsettled_before.items():
            if path not in now and path.is_file() and path.read_bytes() == encode_record(record).encode():
                path.unlink()
        for path, record in now.items():
            if not path.exists():
                write_record(path, record)

    def _write_invalid_schedules(self) -> None:
        for signature, example in self.tally.invalid_examples.items():
            if example.case is not None and not (path := invalid_schedule_file(self.out, signature)).exists():
                write_record(path, Record(example.case, signature, blame="schedule", cause=example.cause))

    def _write_surges(self, summary: Summary) -> dict[Path, Record]:
        examples = {
            Path(defect.case or ""): Record(case, provenance={"surge_of": Path(defect.surge.known).name})
            for defect in summary.new
            if defect.surge and (case := surge_example(defect.surge, self.tally.hits[defect.title]))
        }
        for path, record in examples.items():
            write_record(path, record)
        return examples

    def _mark_fixed(self, event: Fixed) -> None:
        self.known[event.path] = self._store.change(
            Path(event.path), lambda record: as_fixed(record, event.release, event.mended)
        )

    def _write(self, event: AnyEvent) -> None:
        at = time.monotonic() - self._zero
        self._journal.append(at, event)
        self.tally.take(at, event)

    def _store_found(self, found: Found, is_retry: bool = False) -> Stored:
        path, is_new = self._store.add(found.record)
        # Another shard may have taken its title, and the store then gave it the next.
        stored = with_own_title(found.record, self.known.values()) if is_new else read_record(path)
        # A kill may have come between writing the case and journalling that.
        is_new = is_new or (is_retry and stored.case == found.record.case)
        # A schedule that was drawn wrong on purpose is stored as an example, and is never new.
        is_new = is_new and not (stored.blame == "schedule" and "wrong_on_purpose" in stored.provenance)
        signature = stored.signature or path.name
        event = Stored(
            found.id, str(path), signature, is_new, fault_of(stored), title_of(stored), stored.cause
        )
        self.known.setdefault(str(path), stored)
        self._write(event)
        return event

    def _records(self) -> dict[Path, Record]:
        return {path: record for store in self._stores for path, record in store.records().items()}
