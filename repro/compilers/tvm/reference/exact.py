"""Inputs on which a long sum in a narrow type is exact, so that the loss of any one term shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from repro.compilers.tvm.reference.parameters import Draw, Parameter
from repro.compilers.tvm.reference.running import Result
from repro.compilers.tvm.reference.sites import Site
from repro.model.arrays import Array

_MOST_PARTS = 64
_ROOM = 1.5  # one part's sum may be larger than another's


@dataclass(frozen=True, eq=False)
class Parts:
    """`values` for one input, shared out among `count` draws: each is in one, and zero in the others."""

    parameter: Parameter
    values: Array
    count: int

    def __iter__(self) -> Iterator[tuple[int, Draw]]:
        """Each part with its number. The first and the last term are the likeliest lost, so they lead."""
        count, phases = self.count, self.parameter.diagonals() % self.count
        stride = next(n for n in range(round(count * 0.618), 2 * count + 2) if math.gcd(n, count) == 1)
        for phase in dict.fromkeys([0, int(phases.flat[-1]), *(n * stride % count for n in range(count))]):
            yield phase + 1, {self.parameter.position: self.values * (phases == phase)}


class Sums:
    """A function's running sums, with the inputs of floats that their terms are made of."""

    def __init__(self, sites: Sequence[Site], free: Sequence[Parameter]) -> None:
        self._sources = [
            [p for p in free if p.is_float and p.size and p.position in s.sources] for s in sites
        ]

    def operand(self, number: int, result: Result) -> Parameter | None:
        """The smallest input that has an element for each term of the sum, or else the largest."""
        length = int(result.sums["length"][number])
        return min(self._sources[number], key=lambda p: (p.size < length, abs(p.size - length)), default=None)

    def smaller(self, draw: Draw, result: Result) -> Draw | None:
        """The draw with whole numbers that are nearer to making its sums exact. None if there are none."""
        excess, number = self._most_inexact(result)
        changed: Draw = {}
        for each in self._sources[number] if excess else ():
            values = draw[each.position]
            if (
                isinstance(values, dict)
                and values.keys() == {"low", "high"}
                and values["low"] <= 1 < values["high"]
            ):
                most = max(1, min(values["high"] - 1, int(values["high"] / math.sqrt(excess))))
                changed[each.position] = {"low": max(values["low"], -most), "high": most}
        return draw | changed if changed else None

    def parts(self, draw: Draw, result: Result) -> Parts | None:
        """For a sum that even ones would make inexact."""
        excess, number = self._most_inexact(result)
        operand = self.operand(number, result) if 0 < excess * _ROOM <= _MOST_PARTS else None
        if operand is None:
            return None
        return Parts(operand, operand.elements(draw[operand.position]), math.ceil(excess * _ROOM))

    def _most_inexact(self, result: Result) -> tuple[float, int]:
        """Of the sums whose terms are exact, the one that is furthest from it: its excess, and its number."""
        found = [
            (float(each["excess"]), at)
            for at, each in enumerate(result.sums)
            if each["excess"] >= 1
            and each["length"] > 1
            and not each["has_inexact_terms"]
            and self._sources[at]
        ]
        return max(found, default=(0.0, 0))
