"""The index: stored cases in memory, for the look-ups of campaigns, summaries and merges."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Generic

from repro.model.record import Record, case_as_found, symptoms_of
from repro.model.retargeting import record_on, why_not_for
from repro.model.verdict import Symptom
from repro.store.dedup import (
    Key,
    case_name,
    closest_match,
    dedup_keys,
    duplicate_chain,
    signatures_of,
    still_fails,
    title_of,
)

# The terms under which each table lists a record.
_TERMS: dict[str, Callable[[Any, Record], Iterable[Hashable]]] = {
    "name": lambda key, record: [case_name(key)],
    "case": lambda key, record: [case_as_found(record)],
    "title": lambda key, record: [title_of(record), *signatures_of(record)],
    "symptom": lambda key, record: symptoms_of(record),
    "dedup key": lambda key, record: dedup_keys(record),
    "dedup key on another target": lambda key, record: [
        term
        for kind in record.targets
        if not why_not_for(record.case, kind)
        for term in dedup_keys(record_on(record, kind))
    ],
}


class Index(Generic[Key]):
    """Records by key, which is usually a case file's path. It is not thread-safe.

    Each table is built at its first use and then kept up to date, so a look-up reads only the records that
    can answer it. Matches come in the order in which they were added, or by their keys' `order`.
    """

    def __init__(self, records: Mapping[Key, Record], order: Callable[[Key], Any] | None = None) -> None:
        self.records = dict(records)
        self._counter = itertools.count()
        self._positions = dict(zip(records, self._counter, strict=False))
        self._order = order or self._positions.__getitem__
        self._tables: dict[str, defaultdict[Hashable, set[Key]]] = {}
        self._by_original: defaultdict[Key, list[Record]] = defaultdict(list)

    def put(self, key: Key, record: Record) -> None:
        self.discard(key)
        self.records[key], self._positions[key] = record, next(self._counter)
        for name, table in self._tables.items():
            for term in _TERMS[name](key, record):
                table[term].add(key)

    def discard(self, key: Key) -> None:
        self._by_original.clear()
        if (record := self.records.pop(key, None)) is not None:
            for name, table in self._tables.items():
                for term in _TERMS[name](key, record):
                    table[term].discard(key)

    def named(self, name: str, release: str | None = None) -> Key | None:
        """Return the case of that name. Here and below, a `release` admits only cases that fail on it."""
        return next(reversed(self._find(["name"], [name], release)), None)

    def with_case_of(self, record: Record) -> dict[Key, Record]:
        """Return the records that were made for the same case."""
        return self._find(["case"], [case_as_found(record)])

    def with_title(self, titles: Iterable[str], release: str) -> dict[Key, Record]:
        """Return the records whose title, or one of whose signatures, is among `titles`."""
        return self._find(["title"], titles, release)

    def with_symptom(self, symptom: Symptom, release: str) -> dict[Key, Record]:
        return self._find(["symptom"], [symptom], release)

    def with_dedup_key_of(self, record: Record) -> dict[Key, Record]:
        """Return the candidates for the same defect, whether or not they still fail."""
        return self._find(["dedup key", "dedup key on another target"], dedup_keys(record))

    def with_defect_of(self, record: Record, release: str) -> Key | None:
        """Return what `known_as` would."""
        match = closest_match(record, self.with_dedup_key_of(record), release)
        return None if match is None else self.original_of(match, release)

    def duplicate_chain(self, key: Key, release: str | None = None) -> list[Key]:
        """Return `key`, the case that it is marked a duplicate of, and so on."""
        return duplicate_chain(key, self.records, lambda name: self.named(name, release))

    def original_of(self, key: Key, release: str | None = None) -> Key:
        """Return the case that stands for `key` and its duplicates."""
        return self.duplicate_chain(key, release)[-1]

    def marked_as_one(self, key: Key) -> list[Record]:
        """Return the records that `duplicate_of` marks join to this one, itself included."""
        if not self._by_original:
            for each, record in self.records.items():
                self._by_original[self.original_of(each)].append(record)
        return self._by_original[self.original_of(key)]

    def _find(
        self, tables: Iterable[str], terms: Iterable[Hashable], release: str | None = None
    ) -> dict[Key, Record]:
        pairs = itertools.product(map(self._table, tables), terms)
        keys = sorted({key for table, term in pairs for key in table.get(term, ())}, key=self._order)
        found = {key: self.records[key] for key in keys}
        return {key: it for key, it in found.items() if release is None or still_fails(it, release)}

    def _table(self, name: str) -> Mapping[Hashable, set[Key]]:
        if name not in self._tables:
            table = defaultdict[Hashable, set[Key]](set)
            for key, record in self.records.items():
                for term in _TERMS[name](key, record):
                    table[term].add(key)
            self._tables[name] = table
        return self._tables[name]
