"""Surges: a known defect that is hit far more often than usual, behind which a regression may hide.

A surge must be large: several times the highest rate that the stored counts allow, so a small drift never is
one. It must also be significant: in more batches than chance explains. Batches are counted because the cases
of one batch share their features, so that hits come in clusters.
"""

import math
from collections import Counter
from pathlib import Path

from generators.drawing import BATCH_SIZE
from repro.fuzz.tally import Hits, Tally
from repro.model.kernel import Data
from repro.store.dedup import is_open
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
