"""Each defect's usual rate of hits, and surges above it, behind which a regression may hide.

A surge must be large: several times the highest rate that the stored counts allow, so a small drift never is
one. It must also be significant: in more batches than chance explains. Batches are counted because the cases
of one batch share their features, so that hits come in clusters.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from generators.drawing import BATCH_SIZE
from repro.fuzz.journal import read_journal
from repro.fuzz.tally import Hits, Tally
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import Record, Usual
from repro.store.dedup import is_open
from repro.store.folder import Store
from repro.store.index import Index

_FACTOR = 3
_CHANCE = 1e-6  # for one comparison; a campaign makes a few hundred
_BATCH_CASES = BATCH_SIZE - 1  # the first is seldom run


class Surge(Data, frozen=True, omit_defaults=False):
    known: str  # the stored case
    families: tuple[str, ...]  # those that the counts are of, with the greatest excess first
    cases: int
    hits: int
    usual_hits: float  # in that many cases

    def __str__(self) -> str:
        where = f"cases of {self.families[0]}" if len(self.families) == 1 else "cases"
        return f"{self.hits} hits in {self.cases} {where}, where {self.usual_hits:g} are usual"


def usual_rates(path: Path, stored: Index[Path], tally: Tally) -> dict[str, tuple[float, int]]:
    """Return the defect's usual hits and cases in each family of this campaign for which it has a rate.

    Cases that are marked as one defect add up their rates, and have none unless all have, so that no mark
    makes a surge. Those that were one defect when they were measured hold the same counts, which count once.
    """
    records = (record for record in stored.marked_as_one(path) if is_open(record, tally.release))
    rows = [record.usual_on(tally.release, tally.executor) for record in records]
    rates = {}
    for family in tally.by_family:
        counts = [row.families[family] for row in rows if row and family in row.families]
        if rows and len(counts) == len(rows):
            cases = min(cases for _, cases in counts)
            rates[family] = (sum(hits * cases / among for hits, among in set(counts)), cases)
    return rates


def surge_of(path: Path, hits: Hits, stored: Index[Path], tally: Tally) -> Surge | None:
    """Return the defect's surge over all the families that have a rate, or else in one of them, or None."""
    usual = usual_rates(path, stored, tally)
    cases = Counter({family: tally.by_family[family]["cases"] for family in usual})
    expected = {family: cases[family] * seen / among for family, (seen, among) in usual.items()}
    ranked = tuple(sorted(usual, key=lambda family: expected[family] - hits.by_family[family]))
    for families in (ranked, *((family,) for family in ranked)):
        count = sum(hits.by_family[family] for family in families)
        most = {family: _highest_rate(*usual[family]) for family in families}
        if count <= _FACTOR * sum(most[family] * cases[family] for family in families):
            continue
        batches = {family: math.ceil(cases[family] / _BATCH_CASES) for family in families}
        by_chance = sum(batches[family] * (1 - (1 - most[family]) ** _BATCH_CASES) for family in families)
        struck = sum(hits.batches[family] for family in families)
        if _tail(struck, sum(batches.values()), by_chance) < _CHANCE:
            total, usually = (sum(row[family] for family in families) for row in (cases, expected))
            return Surge(str(path), families, int(total), count, round(usually, 1))
    return None


def _highest_rate(hits: float, cases: int) -> float:
    """Return about the 95% upper bound of a Poisson rate, so that a small sample proves little."""
    return min(1, (hits + 2 * math.sqrt(hits) + 3) / cases)


def _tail(successes: int, trials: int, mean: float) -> float:
    """Return Hoeffding's bound on the chance of so many successes in independent trials."""
    successes = min(successes, trials)
    if successes <= mean:
        return 1
    failures = trials - successes
    surprise = successes * math.log(successes / mean)
    return math.exp(-surprise - (failures * math.log(failures / (trials - mean)) if failures else 0))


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
