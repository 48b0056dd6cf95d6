"""What the chosen inputs have exercised so far, and what they have not."""

from collections.abc import Iterator

import numpy as np

from repro.compilers.tvm.ir.nodes import kind
from repro.compilers.tvm.reference.running import Result
from repro.compilers.tvm.reference.statements import Translator
from repro.model.arrays import Array

_BOTH_WAYS = 3
_CLEARLY = 4  # times the doubt in its sum: an output may be off by twice its bound, in both runs


class Coverage:
    """A term counts once it is so large, in some sum, that losing it would move an output past its slack."""

    def __init__(self, translated: Translator) -> None:
        self._sites, self._sums = translated.sites, translated.sums
        kinds = np.array([site.kind for site in self._sites])
        self._is_store, self._is_branch = kinds == "store", kinds == "branch"
        self._seen = np.zeros(len(self._sites), np.uint8)
        self._counted: list[Array] = [np.zeros(0, bool) for _ in self._sums]

    def add(self, result: Result) -> bool:
        """Whether the run exercised anything new."""
        before = self._amount()
        self._seen |= result.seen * (self._is_store | self._is_branch)
        for at, each in enumerate(result.sums):
            counts = each["terms"][: each["length"]] > doubt_in(each, result) * _CLEARLY
            counted = np.pad(self._counted[at], (0, max(len(counts) - len(self._counted[at]), 0)))
            counted[: len(counts)] |= counts
            self._counted[at] = counted
        return self._amount() > before

    @property
    def misses_paths(self) -> bool:
        """Whether data that decides a branch has sent it only one way."""
        return bool((self._is_branch & (self._seen > 0) & (self._seen < _BOTH_WAYS)).any())

    def sums_with_idle_terms(self) -> list[int]:
        return [at for at, counted in enumerate(self._counted) if not counted.all()]

    def gaps(self) -> Iterator[str]:
        for site, seen in zip(self._sites, self._seen, strict=True):
            if site.kind == "store" and not seen:
                yield f"a store to {site.text} is never reached"
            elif site.kind == "branch" and 0 < seen < _BOTH_WAYS:
                way = "true" if seen == 1 else "false"
                is_extreme = kind(site.subject) in ("Min", "Max")
                yield f"`{site.text}` " + ("always takes the same side" if is_extreme else f"is always {way}")
        for at in self.sums_with_idle_terms():
            counted = self._counted[at]
            idle = f"{int((~counted).sum()):,} of the {len(counted):,} terms"
            yield f"{idle} of the sum in {self._sums[at].text} are never large enough to count"

    def _amount(self) -> int:
        return int(np.unpackbits(self._seen).sum()) + sum(int(each.sum()) for each in self._counted)


def doubt_in(running_sum: Array, result: Result) -> float:
    """How far a sum can move unseen: by its own rounding, and by that of the outputs."""
    return float(running_sum["error"] + running_sum["largest"] * min(result.looseness, 1) / _CLEARLY)
