"""Convolutions and pools of any rank. Arrays have the batch first, then the channels, then the space."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from repro.model.arrays import Array
from repro.model.workloads import Shape, padded_size


class Sliding(NamedTuple):
    """A window that takes `places` positions along each axis. `padding` lists the leading sides first."""

    window: Shape
    stride: Shape
    padding: Shape
    dilation: Shape
    places: Shape

    def convolve(self, data: Array, weight: Array) -> Array:
        """Convolve with filters of shape (output channels, a group's input channels, *window)."""
        batch, depth = len(data), weight.shape[1]
        groups = data.shape[1] // depth
        filters = weight.reshape(groups, -1, depth, math.prod(self.window))
        output = np.zeros((batch, groups, filters.shape[1], math.prod(self.places)))
        for number, tap in enumerate(self.taps(_pad(data, self.padding))):
            output += np.ascontiguousarray(filters[..., number]) @ tap.reshape(batch, groups, depth, -1)
        return output.reshape(batch, -1, *self.places)

    def scatter(self, data: Array, weight: Array, size: Shape, groups: int = 1) -> Array:
        """Return the transposed convolution, of this `size`. It scatters; TOPI dilates and gathers."""
        batch, depth = len(data), len(weight) // groups
        output = np.zeros((batch, groups * weight.shape[1], *padded_size(size, self.padding)))
        filters = weight.reshape(groups, depth, weight.shape[1], -1).swapaxes(1, 2)
        for number, tap in enumerate(self.taps(output)):
            tap += (filters[..., number] @ data.reshape(batch, groups, depth, -1)).reshape(tap.shape)
        return self._cropped(output, size)

    def reduce(self, data: Array, combine: np.ufunc, nothing: float, padding: float | None = None) -> Array:
        """Combine each window's elements. The padding holds `nothing`, unless `padding` gives its value."""
        result = np.full((*data.shape[:2], *self.places), nothing)
        for tap in self.over(data, nothing, padding):
            combine(result, tap, out=result)
        return result

    def over(self, data: Array, nothing: float, padding: float | None = None) -> Iterator[Array]:
        """Yield the `taps` of a pool's input, which is padded as for `reduce`."""
        padded = _pad(data, self.padding, nothing if padding is None else padding)
        overhang = (0,) * len(self.stride) + self.stride  # for ceil_mode's last window; it is no padding
        return self.taps(_pad(padded, overhang, nothing))

    def spread(self, shares: Array, size: Shape) -> Array:
        """Add each window's share to the elements that it touches. A leading axis gives one for each tap."""
        shares = np.broadcast_to(shares, (math.prod(self.window), *shares.shape[-len(size) - 2 :]))
        output = np.zeros((*shares.shape[1:3], *np.add(padded_size(size, self.padding), self.stride)))
        for tap, share in zip(self.taps(output), shares, strict=True):
            tap += share
        return self._cropped(output, size)

    def _cropped(self, padded: Array, size: Shape) -> Array:
        cuts = [slice(at, at + extent) for at, extent in zip(self.padding, size, strict=False)]
        return padded[:, :, *cuts]

    def counts(self, size: Shape, with_padding: bool) -> Array:
        """Return what an average divides each window's sum by."""
        return np.maximum(self.reduce(np.ones((1, 1, *size)), np.add, 0.0, float(with_padding)), 1)

    def taps(self, array: Array) -> Iterator[Array]:
        """Yield for each tap of the window, row by row, a view of what it touches at each place."""
        for tap in np.ndindex(self.window):
            axes = zip(tap, self.dilation, self.places, self.stride, strict=True)
            yield array[:, :, *(slice(at * gap, at * gap + count * by, by) for at, gap, count, by in axes)]


def adaptive(data: Array, places: Shape, combine: np.ufunc) -> Array:
    """Combine the elements of each window of an adaptive pool."""
    for size, count in zip(data.shape[2:], places, strict=True):
        bounds = [(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        # This takes axis 2 away and appends the result, so a round for each axis restores the order.
        data = np.stack([combine.reduce(data[:, :, start:end], axis=2) for start, end in bounds], axis=-1)
    return data


def _pad(array: Array, padding: Shape, value: float = 0.0) -> Array:
    rank = array.ndim - 2
    widths = [(0, 0), (0, 0), *zip(padding[:rank], padding[rank:], strict=True)]
    return np.pad(array, widths, constant_values=value)
