"""Marking stored defects as filed, won't fix or duplicates, and noting their reach and related threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from repro.model.case import Case
from repro.model.casefile import name_of, read_record
from repro.model.errors import InputError
from repro.model.reach import REACHES, reach_of, reach_shown_by
from repro.model.record import Record, Thread, require_web_address
from repro.store.folder import Store
from repro.store.index import Index


@dataclass(frozen=True)
class Marks:
    """The marks to put on a case. Its other marks stay, unless `clear` is set."""

    filed: str | None = None
    wont_fix: bool = False
    duplicate_of: str | None = None  # a stored case's name or path
    clear: bool = False
    related: tuple[Thread, ...] | None = None  # added to a case's own; an empty tuple replaces them
    reached_by: Case | None = None  # one that `require_reached_by` has accepted. `clear` keeps this
    breaks: tuple[str, ...] = ()  # published models, added to a case's own. `clear` keeps these

    def __post_init__(self) -> None:
        for name in self.breaks:
            if not (name.strip() and name.isprintable()):
                raise InputError(f"{name[:60]!r} cannot name a model")


def parse_thread(text: str) -> Thread:
    """Parse a URL followed by white space and a few words on how the thread is related."""
    url, *words = text.split() or [""]
    return Thread(url, " ".join(words))


def set_marks(cases: Sequence[Path], store: Path | None, marks: Marks) -> dict[Path, Record]:
    """Mark all of `cases`, or none if one cannot be marked. `store` defaults to each case's folder."""
    if marks.filed is not None:
        require_web_address(marks.filed)
    edits = {}
    for path in cases:
        read_record(path)
        folder, given = Store(store or path.parent), marks.duplicate_of
        original = None if given is None else _original_named(given, path, Index(folder.records()))
        edits[path] = partial(folder.change, path, partial(_marked, marks, original))
    return {path: edit() for path, edit in edits.items()}


def _marked(marks: Marks, original: str | None, record: Record) -> Record:
    if marks.clear:
        record = replace(record, filed=None, wont_fix=False, duplicate_of=None, related=None)
    if marks.reached_by is not None:
        shown = reach_shown_by(marks.reached_by)
        reach = min(shown, reach_of(record), key=REACHES.index)
        # Evidence of a narrower reach must not replace that of a wider one.
        is_narrower = record.reached_by is not None and shown != reach
        record = replace(
            record, reach=reach, reached_by=record.reached_by if is_narrower else marks.reached_by
        )
    return replace(
        record.with_related(marks.related) if marks.related != () else replace(record, related=()),
        filed=marks.filed or record.filed,
        wont_fix=marks.wont_fix or record.wont_fix,
        duplicate_of=original or record.duplicate_of,
        breaks=tuple(dict.fromkeys((*record.breaks, *marks.breaks))),
    )


def _original_named(given: str, duplicate: Path, stored: Index[Path]) -> str:
    """Return the name for `duplicate_of`, from a stored case's name or path. A cycle is refused."""
    name = name_of(Path(given))
    if (original := stored.named(name)) is None:
        raise InputError(f"{duplicate} cannot be a duplicate of {given}: its store has no case of that name")
    if name_of(duplicate) in map(name_of, stored.duplicate_chain(original)):
        raise InputError(f"{duplicate} would be a duplicate of itself, by way of {name}")
    return name
