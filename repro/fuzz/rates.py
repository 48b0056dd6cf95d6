"""Writing into the store how often campaigns hit each open defect."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from repro.fuzz.journal import read_journal
from repro.fuzz.surges import Surge, surge_of
from repro.fuzz.tally import Hits, Tally
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import Record, Usual
from repro.store.dedup import is_open
from repro.store.folder import Store
from repro.store.index import Index


class Rated(Data, frozen=True, omit_defaults=False):
    case: str
    release: str
    executor: str
    hits: int
    cases: int
    surge: Surge | None
    recorded: bool


def record_rates(store: Store, runs: Sequence[Path], accept_surges: bool) -> list[Rated]:
    """Add up the runs' hits, and store them as each open defect's usual rate for those families.

    A rate is for one release and executor. A defect that surged in a run keeps its rate, unless
    `accept_surges`.
    """
    stored = Index(store.records())
    groups: defaultdict[tuple[str, str], list[Tally]] = defaultdict(list)
    for tally in map(_tally_of, dict.fromkeys(run.resolve() for run in runs)):
        groups[tally.release, tally.executor].append(tally)
    results = []
    for (release, executor), tallies in groups.items():
        hits = [_by_case(tally, stored) for tally in tallies]
        for path, record in stored.records.items():
            if not is_open(record, release):
                continue
            original = stored.original_of(path, release)  # a duplicate's hits count for its original
            seen = [(tally, row.get(original, [])) for tally, row in zip(tallies, hits, strict=True)]
            surges = (surge_of(original, each, stored, tally) for tally, row in seen for each in row)
            surge, usual = next(filter(None, surges), None), _usual(seen)
            if recorded := accept_surges or surge is None:
                store.change(path, partial(Record.with_usual, usual=usual))
            total, cases = map(sum, zip(*usual.families.values(), strict=True))
            results.append(Rated(str(path), release, executor, total, cases, surge, recorded))
    return results


def record_first_rates(store: Store, tally: Tally) -> None:
    """Store the rates of the defects that this campaign added. Others stay, so that none can creep up."""
    records = store.records()
    for hits in tally.hits.values():
        path = Path(hits.path or "")
        if hits.is_new and hits.by_family and path in records and is_open(records[path], tally.release):
            store.change(path, partial(Record.with_usual, usual=_usual([(tally, [hits])])))


def _tally_of(run: Path) -> Tally:
    tally = Tally(read_journal(run))
    if why := tally.nothing_checked():
        raise InputError(f"{run} gives no rates: {why}")
    # The one check of a fork after CUDA belongs to no family, and is the environment's fault.
    if any(not hits.by_family and hits.fault != "init_after_fork" for hits in tally.hits.values()):
        raise InputError(f"{run} gives no rates: its journal is too old to say which family hit a defect")
    return tally


def _by_case(tally: Tally, stored: Index[Path]) -> dict[Path, list[Hits]]:
    found = defaultdict(list)
    for title, hits in tally.hits.items():
        if path := tally.stored_case(title, stored):
            found[stored.original_of(path, tally.release)].append(hits)
    return found


def _usual(seen: Sequence[tuple[Tally, list[Hits]]]) -> Usual:
    """Add up one defect's hits and cases by family, over tallies of one release and executor."""
    families: dict[str, tuple[int, int]] = {}
    for tally, row in seen:
        for family, counts in tally.by_family.items():
            hits, cases = families.get(family, (0, 0))
            more = min(counts["cases"], sum(each.by_family[family] for each in row))
            families[family] = (hits + more, cases + counts["cases"])
    return Usual(seen[0][0].release, seen[0][0].executor, dict(sorted(families.items())))
