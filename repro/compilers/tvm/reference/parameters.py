"""A function's buffer parameters, with what is needed to generate their values."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from repro.compilers.tvm.ir.layout import Layout
from repro.compilers.tvm.ir.uses import Use
from repro.model.arrays import Array, input_array, pack

Content = dict[str, Any] | Array  # a buffer's Values, or its elements
Draw = dict[int, Content]  # by position


@dataclass(frozen=True, eq=False)
class Parameter:
    position: int
    name: str
    dtype: str
    layout: Layout
    use: Use
    bound: int | None  # as `Use.bound` gives it
    seed: int

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def random(self, low: int, high: int, draw: int = 1) -> Array:
        """Return random integers from `low` to `high`. Each `draw` gives different ones."""
        return input_array(self.seed + draw, self.position, self.shape, "int64", 0, high - low) + low

    def one_of(self, pool: Array, draw: int = 1) -> Array:
        return np.asarray(pool[self.random(0, len(pool) - 1, draw)])

    def diagonals(self) -> Array:
        """Return the sum of each element's indices, which counts up along every axis."""
        return np.asarray(sum(np.indices(self.shape, np.int32, sparse=True), np.zeros(self.shape, np.int32)))

    def elements(self, content: Content) -> Array:
        if isinstance(content, dict):
            return input_array(self.seed, self.position, self.shape, self.dtype, **content)
        return np.asarray(content, self.dtype)

    def storage(self, content: Content) -> Array:
        """Return the contents of its memory, with any gaps that its layout leaves."""
        return self.layout.stored(self.elements(content))

    def values(self, content: Content) -> dict[str, Any]:
        """Return the Values, as plain data, that produce that storage."""
        if isinstance(content, dict) and self.layout.storage_shape == self.shape:
            return content
        return {"low": 0, "high": 0, "data": pack(self.storage(content))}


def holding(elements: Array, value: float) -> Iterator[Array]:
    """Yield two copies: one with `value` in every third place from the second on, one in the second only."""
    for every in dict.fromkeys((3, max(elements.size, 3))):
        changed = elements.copy()
        changed.reshape(-1)[min(1, elements.size - 1) :: every] = value
        yield changed
