"""A store: a folder with one case file for each defect, which several processes may share."""

import itertools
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
from repro.model.record import Record
from repro.store.dedup import known_as, lacks_cause, newest_release, title_of, with_own_title
from repro.store.files import make_folder, update_record, warn, write_record
from repro.store.index import Index
from repro.store.layout import case_files
from repro.store.lifecycle import with_lifecycle_of

Merged = Literal["added", "replaced", "kept"]
_NAME_LENGTH = 80
_MARKS = ("filed", "wont_fix", "related", "usual", "trigger", "namesake", "reach", "reached_by", "breaks")


class Contents(NamedTuple):
    """The case files that could be read, and an error message for each of the others."""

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
    warn(f"skipped, and left as it is: {message}")


class Store:
    """A folder of case files. Changes take a lock on it, so two processes never store one defect twice.

    A file that cannot be read is skipped and never written. Each Store warns of it once.
    """

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is not a folder")
        self.path = path
        self._warned_of: set[Path] = set()

    def require_writable(self) -> None:
        """Raise InputError if the folder cannot be written or created. Nothing is created here."""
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
        """Return the cases that could be read. Use `read` to learn of the damaged files too."""
        return self.read().records

    def add(self, record: Record) -> tuple[Path, bool]:
        """Store `record` unless its defect is stored. Return the defect's file, and whether it is new."""
        with self._lock():
            stored = self.records()
            if known := known_as(record, stored, newest_release(record)):
                return known, False
            record = with_own_title(record, stored.values())
            return self._create(record, file_stem(title_of(record) or "case")), True

    def change(self, path: Path, edit: Callable[[Record], Record]) -> Record:
        """Apply `edit` to a case file under the lock, so that no other process's change is lost."""
        with self._lock():
            before = read_record(path)
            if (after := edit(before)) != before:
                update_record(path, after)
            return after

    def merge_all(
        self, theirs: Mapping[Path, Record], traced: Mapping[Path, Record]
    ) -> Iterator[tuple[Path, Path, Merged]]:
        """Merge another store's cases. Yield each one's path, its file here, and what became of it.

        Of two cases with one defect the smaller stays, under our name, with the marks, rates, fixes and
        returns of both. `traced` holds both stores' cases, with the causes that their files lack.
        """
        incoming = Index(theirs)
        our_names: dict[str | None, str] = {}

        def order(path: Path) -> tuple[bool, int]:
            """Fixes come first, so that no defect matches a case about to be closed; duplicates come last."""
            changes_ours = bool(theirs[path].changes) and (self.path / path.name).exists()
            return not changes_ours, len(set(incoming.duplicate_chain(path)))

        def with_cause(path: Path, record: Record) -> Record:
            was_traced = lacks_cause(record) and path in traced and traced[path].case == record.case
            return traced[path] if was_traced else record

        with self._lock():
            on_disk = Index(self.records(), order=Path)
            with_causes = Index({key: with_cause(key, it) for key, it in on_disk.records.items()}, order=Path)
            for path in sorted(theirs, key=order):
                original = theirs[path].duplicate_of
                record = replace(traced[path], duplicate_of=our_names.get(original, original))
                kept, result, now = self._merge(path.name, record, on_disk, with_causes)
                on_disk.put(kept, now)
                with_causes.put(kept, with_cause(kept, now))
                our_names[name_of(path)] = name_of(kept)
                yield path, kept, result

    def _merge(
        self, name: str, record: Record, on_disk: Index[Path], traced: Index[Path]
    ) -> tuple[Path, Merged, Record]:
        """Merge one case. Return its file here, what became of it, and what that file now holds."""
        path = self._match(name, record, on_disk, traced)
        if path is None:
            record = with_own_title(record, traced.with_dedup_key_of(record).values())
            return self._create(record, name.removesuffix(SUFFIX)), "added", record
        original = on_disk.named(record.duplicate_of) if record.duplicate_of else None
        if original and name_of(path) in map(name_of, on_disk.duplicate_chain(original)):
            record = replace(record, duplicate_of=None)  # the mark would close a cycle
        ours, merged = traced.records[path], with_lifecycle_of(on_disk.records[path], record, path.name)
        stays = _is_curated(ours, record) or complexity(ours.case) <= complexity(record.case)
        if not stays:
            marks = {name: getattr(merged, name) for name in _MARKS}
            merged = replace(record, signature=(record if record.cause else ours).signature, **marks)
        if merged != on_disk.records[path]:
            update_record(path, merged)
        return path, "kept" if stays else "replaced", merged

    def _match(self, name: str, record: Record, on_disk: Index[Path], traced: Index[Path]) -> Path | None:
        """Return our file that holds the same case or the same defect as `record`, if there is one."""
        alike = on_disk.with_case_of(record)
        if self.path / name in alike:
            return self.path / name
        if record.changes and record.changes[-1].was.fails:  # fixed: an open case is another defect
            return next(iter(alike), None)
        # A case that fails nowhere has no dedup key, so only a copy of it can match.
        copies = (path for path, ours in alike.items() if record.expect.items() <= ours.expect.items())
        same_defect = traced.with_defect_of(record, newest_release(record))
        return same_defect or next(copies, None)

    def _create(self, record: Record, stem: str) -> Path:
        names = (f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}" for number in itertools.count(1))
        path = next(self.path / name for name in names if not os.path.lexists(self.path / name))
        write_record(path, record)
        return path

    def _lock(self) -> FileLock:
        make_folder(self.path)
        return FileLock(self.path / ".lock")


def _is_curated(record: Record, other: Record) -> bool:
    """Whether `record` has notes or releases that would be lost if `other` replaced it."""
    is_studied = record.description or record.duplicate_of or record.changes or record.targets
    return bool(is_studied) or not record.expect.keys() <= other.expect.keys()


def file_stem(title: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"^(s_tir|tirx)\.|(?<=[a-z])(?=[A-Z])", " ", title).lower())
    distinct = [word for word in dict.fromkeys(words) if word not in ("a", "an", "the", "with", "of", "in")]
    return "-".join(distinct)[:_NAME_LENGTH].rstrip("-") or "case"
