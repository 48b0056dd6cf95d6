"""The stored cases as a campaign's findings look them up: by title, and by the marks that join them."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from repro.fuzz.tally import Hits
from repro.model.casefile import name_of
from repro.model.record import Record
from repro.store.dedup import is_open, signatures_of, still_fails, title_of
from repro.store.lifecycle import lineage


class Catalogue:
    """For one TVM release. The records are indexed once, so a look-up does not grow with the store."""

    def __init__(self, records: Mapping[Path, Record], release: str) -> None:
        self.records, self._release = records, release
        self._by_name = {name_of(path): record for path, record in records.items()}

    def stored_case(self, title: str, hits: Hits) -> Path | None:
        """A journal of format 1 names a known case only by its signature, and a store may have moved."""
        if hits.path and Path(hits.path) in self.records:
            return Path(hits.path)
        return self._by_title.get(title)

    def marked_as_one(self, path: Path) -> list[Record]:
        """The open cases that `duplicate_of` marks join to this one, itself included."""
        return self._open_by_root.get(self._root(name_of(path)), [])

    @cached_property
    def _by_title(self) -> dict[str | None, Path]:
        firsts: dict[str | None, Path] = {}
        for path, record in self.records.items():
            if still_fails(record, self._release):
                for title in (title_of(record), *signatures_of(record)):
                    firsts.setdefault(title, path)
        return firsts

    @cached_property
    def _open_by_root(self) -> dict[str, list[Record]]:
        groups = defaultdict(list)
        for name, record in self._by_name.items():
            if is_open(record, self._release):
                groups[self._root(name)].append(record)
        return groups

    def _root(self, name: str) -> str:
        """Where its marks lead. Of cases that name each other, the first."""
        return min(lineage(lineage(name, self._by_name)[-1], self._by_name))
