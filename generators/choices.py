"""Weighted choices that shrink toward their first option, and the splitting of extents into tiles."""

import math
from collections.abc import Mapping
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")


def weighted(weights: Mapping[T, int]) -> st.SearchStrategy[T]:
    """Choose a key in proportion to its weight. `st.one_of` and `st.integers` would add a bias."""
    return st.sampled_from([option for option, weight in weights.items() for _ in range(weight)])


def sometimes(percent: int) -> st.SearchStrategy[bool]:
    unit = math.gcd(percent, 100)
    return weighted({False: (100 - percent) // unit, True: percent // unit})


def divisors(extent: int, at_most: int | None = None) -> list[int]:
    return [d for d in range(1, min(extent, at_most or extent) + 1) if extent % d == 0]


def tiles(draw: st.DrawFn, extent: int, *at_most: int) -> list[int]:
    """Draw a perfect split: -1 for the outermost factor, then one factor within each bound."""
    factors: list[int] = []
    for bound in at_most:
        factors.append(draw(st.sampled_from(divisors(extent // math.prod(factors), bound))))
    return [-1, *factors]
