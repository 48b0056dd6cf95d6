"""One call of a shipped kernel, whose inputs and expected outputs its meaning fills in."""

import functools
import itertools
from collections.abc import Callable, Iterable

import ml_dtypes
import numpy as np
from msgspec.structs import astuple

from repro.model.arrays import Array, input_array
from repro.model.kernel import Kernel, Values
from repro.model.workloads.shipped import Shipped, ShippedKernel

_FRACTIONS = Values(-128, 128, divisor=64)  # exact in every float type


class Call:
    """The buffers of one call, by TVM's names for them.

    `drawn` holds the inputs that the seed gives, `given` those that were worked out, and `expected` each
    output with how far off its elements may be.
    """

    def __init__(self, kernel: Kernel, workload: Shipped) -> None:
        self.workload, self._seed = workload, kernel.seed
        self.buffers = {buffer.name: buffer for buffer in kernel.buffers}
        self.drawn: dict[str, Values] = {}
        self.given: dict[str, Array] = {}
        self.expected: dict[str, tuple[Array, Array | None]] = {}

    def fractions(self, name: str, values: Values = _FRACTIONS) -> Array:
        """Fill a buffer with numbers within 2, and return them as doubles. An output is then in place."""
        buffer, position = self.buffers[name], list(self.buffers).index(name)
        self.drawn[name] = values
        return input_array(self._seed, position, buffer.shape, buffer.dtype, *astuple(values)).astype(float)

    def give(self, **tables: Array | list[int]) -> None:
        """Fill each of these buffers that the kernel has."""
        for name in tables.keys() & self.buffers.keys():
            self.given[name] = np.reshape(tables[name], self.buffers[name].shape)

    def expect(self, name: str, exact: Array, error: Array | float | None = None) -> None:
        """Record an output. With an `error`, it may be off by that and by its own rounding.

        An element that is NaN has no meaning, and is not compared.
        """
        exact, slack = exact.reshape(self.buffers[name].shape), None
        if error is not None:
            slack = np.where(
                np.isnan(exact), np.inf, error + np.abs(exact) * epsilon(self.buffers[name].dtype)
            )
        self.expected[name] = np.nan_to_num(exact), slack

    def integers(self, count: int, below: int) -> Array:
        """Return integers from 0, which depend only on the seed and the arguments."""
        return input_array(self._seed, len(self.buffers), (count,), "int64", 0, below - 1)

    @functools.cached_property
    def page_table(self) -> Array:
        """The pages of all sequences in turn. They are in no order, and none is used twice."""
        return np.argsort(self.integers(self.workload.pages, 1 << 30), kind="stable")[:-1]

    @functools.cached_property
    def slots(self) -> list[Array]:
        """For each sequence, where its tokens lie in the cache, counted in tokens from the first page."""
        size, starts = self.workload.page_size, offsets(self.workload.page_counts)
        places = (np.arange(length) for length in self.workload.lengths)
        return [
            self.page_table[starts[at] + each // size] * size + each % size for at, each in enumerate(places)
        ]

    def in_pages(self, pages: Array, slots: Array) -> tuple[Array | slice, ...]:
        """Return the index of these slots in `pages`. In what it selects, the slots are the first axis."""
        page, place = np.divmod(slots, self.workload.page_size)
        return (page, place) if pages.ndim == 3 else (page, slice(None), slice(None), place)


Meanings = dict[ShippedKernel, Callable[[Call], None]]


def offsets(counts: Iterable[int]) -> list[int]:
    """Return where each run starts, and where the last one ends."""
    return list(itertools.accumulate(counts, initial=0))


def epsilon(dtype: str) -> float:
    return float(ml_dtypes.finfo(dtype).eps)  # type: ignore[no-untyped-call]
