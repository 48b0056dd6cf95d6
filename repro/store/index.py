"""A store's cases in memory, for a merge: each look-up reads only the cases that could answer it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

from repro.model.casefile import name_of
from repro.model.record import Record, case_as_found, release_order
from repro.store.dedup import clues_of, known_as
from repro.store.lifecycle import lineage


class Holdings:
    """True for as long as the store is locked, and each write is `put` here.

    `traced` has cases with the causes that their files lack.
    """

    def __init__(self, records: Mapping[Path, Record], traced: Mapping[Path, Record]) -> None:
        self.on_disk: dict[Path, Record] = {}
        self._traced = {path: traced[path] for path in records if path in traced}
        # By case, by name and by clue. An entry that a write has outdated only costs a comparison.
        self._paths: defaultdict[Hashable, set[Path]] = defaultdict(set)
        for path, record in records.items():
            self.put(path, record)

    def put(self, path: Path, record: Record) -> None:
        if path in self._traced and self._traced[path].case != record.case:
            del self._traced[path]
        self.on_disk[path] = record
        for key in (case_as_found(record), ("name", name_of(path)), *clues_of(self.with_cause(path))):
            self._paths[key].add(path)

    def with_cause(self, path: Path) -> Record:
        record = self.on_disk[path]
        return record if record.cause else self._traced.get(path, record)

    def with_case_of(self, record: Record) -> list[Path]:
        case = case_as_found(record)
        return [path for path in sorted(self._paths[case]) if case_as_found(self.on_disk[path]) == case]

    def with_defect_of(self, record: Record) -> Path | None:
        """As `known_as` has it, on the newest release that `record` lists."""
        suspects = self._with_originals(path for clue in clues_of(record) for path in self._paths[clue])
        release = max(record.expect, key=release_order, default="0.0")
        return known_as(record, {path: self.with_cause(path) for path in suspects}, release)

    def leads_to(self, name: str, path: Path) -> bool:
        """Whether the case of that name is `path`, or is marked a duplicate of it, however indirectly."""
        chain = self._with_originals(self._paths["name", name])
        by_name = {name_of(each): self.on_disk[each] for each in chain}
        return name in by_name and name_of(path) in lineage(name, by_name)

    def _with_originals(self, paths: Iterable[Path]) -> list[Path]:
        found, waiting = set(), set(paths)
        while waiting:
            found.add(path := waiting.pop())
            originals = {self.on_disk[path].duplicate_of, self.with_cause(path).duplicate_of}
            waiting |= {each for name in originals for each in self._paths["name", name]} - found
        return sorted(found)
