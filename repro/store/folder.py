"""A store: a folder with one case file for each defect, which several processes may share."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from msgspec.structs import replace

from repro.model.casefile import SUFFIX, name_of, read_record
from repro.model.complexity import complexity
from repro.model.errors import InputError
from repro.model.record import Record, release_order
from repro.render.text import printable
from repro.store.dedup import known_as, title_of
from repro.store.files import make_folder, update_record, write_record
from repro.store.index import Holdings
from repro.store.layout import case_files
from repro.store.lifecycle import lineage, with_life_of

Merged = Literal["added", "replaced", "kept"]
_NAME_LENGTH = 80
_logger = logging.getLogger("repro")


class Contents(NamedTuple):
    """The case files that could be read, and for each of the others a message that names it and says why."""

    records: dict[Path, Record]
    damaged: dict[Path, str]


def read_cases(paths: Iterable[Path]) -> Contents:
    """Read each file. One that is damaged, missing or of a newer format does not stop the others."""
    contents = Contents({}, {})
    for path in paths:
        try:
            contents.records[path] = read_record(path)
        except InputError as error:
            contents.damaged[path] = str(error)
    return contents


def warn_of_damage(message: str) -> None:
    _logger.warning(printable(f"repro: warning: skipped, and left as it is: {message}"))


class Store:
    """Changes are made under a lock on the folder, so two processes never store one fault twice.

    A file that cannot be read is skipped and never written. Each Store warns of it once.
    """

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is not a folder")
        self.path = path
        self._warned_of: set[Path] = set()

    def require_writable(self) -> None:
        """For work that should not run for hours before it finds out. Nothing is made."""
        nearest = next(
            folder for folder in (self.path, *self.path.absolute().parents) if os.path.lexists(folder)
        )
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"{self.path} cannot be a store: {nearest} is not a folder that can be written")

    def read(self) -> Contents:
        contents = read_cases(case_files(self.path))
        for path in sorted(contents.damaged.keys() - self._warned_of):
            self._warned_of.add(path)
            warn_of_damage(contents.damaged[path])
        return contents

    def records(self) -> dict[Path, Record]:
        """The cases that could be read. A caller that answers for the whole store uses `read`."""
        return self.read().records

    def add(self, record: Record) -> tuple[Path, bool]:
        """The file that holds this fault, and whether it is new. A stored case is never rewritten here."""
        with self._lock():
            if twin := known_as(record, self.records(), max(record.expect, key=release_order, default="0.0")):
                return twin, False
            return self._create(record, file_stem(title_of(record) or "case")), True

    def change(self, path: Path, edit: Callable[[Record], Record]) -> Record:
        """The file is read again under the lock, so what another process wrote into it meanwhile stays."""
        with self._lock():
            before = read_record(path)
            if (after := edit(before)) != before:
                update_record(path, after)
            return after

    def merge(
        self, name: str, record: Record, traced: Mapping[Path, Record] | None = None
    ) -> tuple[Path, Merged]:
        """Take in another store's case. Of two with one defect the smaller stays, under our name.

        It has the marks and rates of both, and the later fixes and returns of a case that both stores hold.
        `traced` has our own cases with the causes that their files lack.
        """
        with self._lock():
            return self._merge(name, record, Holdings(self.records(), traced or {}))

    def merge_all(
        self, theirs: Mapping[Path, Record], traced: Mapping[Path, Record]
    ) -> Iterator[tuple[Path, Path, Merged]]:
        """Each case of another store, and where it went. A duplicate takes our name for its original."""
        by_name = {name_of(path): record for path, record in theirs.items()}
        our_names: dict[str | None, str] = {}

        def turn(path: Path) -> tuple[bool, int]:
            """Fixes come first, or a case of ours that they close would swallow another defect."""
            changes_ours = bool(theirs[path].changes) and (self.path / path.name).exists()
            return not changes_ours, len(lineage(name_of(path), by_name))

        with self._lock():
            held = Holdings(self.records(), traced)
            for path in sorted(theirs, key=turn):
                original = theirs[path].duplicate_of
                record = replace(traced[path], duplicate_of=our_names.get(original, original))
                kept, result = self._merge(path.name, record, held)
                our_names[name_of(path)] = name_of(kept)
                yield path, kept, result

    def _merge(self, name: str, record: Record, held: Holdings) -> tuple[Path, Merged]:
        path = self._twin(name, record, held)
        if path is None:
            held.put(path := self._create(record, name.removesuffix(SUFFIX)), record)
            return path, "added"
        if record.duplicate_of and held.leads_to(record.duplicate_of, path):
            record = replace(record, duplicate_of=None)
        ours, merged = held.with_cause(path), with_life_of(held.on_disk[path], record, path.name)
        stays = _is_curated(ours, record) or complexity(ours.case) <= complexity(record.case)
        if not stays:
            marks = {name: getattr(merged, name) for name in ("filed", "wont_fix", "related", "usual")}
            merged = replace(record, signature=(record if record.cause else ours).signature, **marks)
        if merged != held.on_disk[path]:
            update_record(path, merged)
            held.put(path, merged)
        return path, "kept" if stays else "replaced"

    def _twin(self, name: str, record: Record, held: Holdings) -> Path | None:
        alike = held.with_case_of(record)
        if self.path / name in alike:
            return self.path / name
        if _was_fixed(record):  # an open case with its cause is another defect
            return next(iter(alike), None)
        # A case that fails nowhere has no defect to be known by.
        copies = (path for path in alike if record.expect.items() <= held.on_disk[path].expect.items())
        return held.with_defect_of(record) or next(copies, None)

    def _create(self, record: Record, stem: str) -> Path:
        names = (f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}" for number in itertools.count(1))
        path = next(self.path / name for name in names if not os.path.lexists(self.path / name))
        write_record(path, record)
        return path

    def _lock(self) -> FileLock:
        make_folder(self.path)
        return FileLock(self.path / ".lock")


def _was_fixed(record: Record) -> bool:
    return bool(record.changes) and record.changes[-1].was.fails


def _is_curated(record: Record, other: Record) -> bool:
    """Somebody has studied a case that has a description or more releases, and `other` would lose that."""
    is_studied = record.description or record.duplicate_of or record.changes or record.targets
    return bool(is_studied) or not record.expect.keys() <= other.expect.keys()


def file_stem(title: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"^(s_tir|tirx)\.|(?<=[a-z])(?=[A-Z])", " ", title).lower())
    distinct = [word for word in dict.fromkeys(words) if word not in ("a", "an", "the", "with", "of", "in")]
    return "-".join(distinct)[:_NAME_LENGTH].rstrip("-") or "case"
