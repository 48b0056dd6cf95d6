"""A greedy set cover: the few candidates that exercise the most features."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from typing import TypeVar

from repro.fuzz.corpus.features import BASIC_KINDS, Feature

Key = TypeVar("Key", bound=Hashable)
_BASIC_WEIGHT = 10_000  # more than all the other features of one case
_SECOND_WEIGHT = 0.2  # one case can exercise a feature in a way that hides its breaking


def choose(
    candidates: Mapping[Key, Set[Feature]], had: Iterable[Set[Feature]], is_healthy: Callable[[Key], bool]
) -> Iterator[Key]:
    """Yield the most useful candidate next, until each feature is covered twice, counting those in `had`.

    `is_healthy` is called only for a candidate that would be yielded.
    """
    counts = Counter(feature for features in had for feature in features)

    def gain(key: Key) -> float:
        firsts = [feature for feature in candidates[key] if not counts[feature]]
        seconds = sum(counts[feature] == 1 for feature in candidates[key])
        return (
            sum(_BASIC_WEIGHT if kind in BASIC_KINDS else 1 for kind, _ in firsts) + _SECOND_WEIGHT * seconds
        )

    # A gain only falls, so a stale one is an upper bound.
    heap = sorted((-gain(key), position, key) for position, key in enumerate(candidates))
    while heap and heap[0][0]:
        stale, position, key = heapq.heappop(heap)
        if -gain(key) > stale:
            heapq.heappush(heap, (-gain(key), position, key))
        elif is_healthy(key):
            counts.update(candidates[key])
            yield key
