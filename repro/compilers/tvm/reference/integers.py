"""Input values for a buffer of integers: valid ones for indices and bounds, any magnitude for the rest."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from repro.compilers.tvm.reference.parameters import Content, Parameter, holding
from repro.model.arrays import Array

_SMALL = ((1, 7), (0, 1), (1, 1), (0, 0))
_USUAL_COUNTS = (16, 8, 2)
_MOST_COUNTS = 6
_MOST_CONSTANTS = 4
_LISTED = 1 << 16  # elements. More are drawn from a range, which takes no room in a file


def choices(parameter: Parameter, extents: Sequence[int]) -> Iterator[Content]:
    """Yield contents to try, from the most revealing to the safest. `extents` are those of all buffers."""
    use, (lowest, highest) = parameter.use, _limits(parameter)
    if parameter.dtype == "bool":
        yield from ({"low": low, "high": high} for low, high in _SMALL[1:])
        return
    if use.is_packed and not use.bounds_loops and parameter.bound is None:
        yield whole_range(parameter)
    if use.is_offsets:
        end = min(parameter.bound or 3 * parameter.shape[-1], highest)
        yield from (offsets(parameter, each) for each in dict.fromkeys((end, end - 1, end // 2, end // 16)))
    elif use.steers:
        most = min(parameter.bound or max(extents, default=1) + 1, highest + 1, 1 << 31)
        # A length may equal an extent, and an index must stay below it.
        others = (each + (parameter.bound is None) for each in (*extents, *_USUAL_COUNTS))
        counts = sorted({most, most - 1, most // 2, *(each for each in others if each < most)} - {0})[::-1]
        if len(counts) > _MOST_COUNTS:
            counts = sorted({*counts[:_MOST_COUNTS], *(n for n in counts if n - 1 <= _USUAL_COUNTS[0])})[::-1]
        for count in counts:
            yield distinct(parameter, count) if use.places_stores else _below(parameter, count)
    else:
        yield {"low": max(lowest, -9), "high": 9}
        yield np.minimum(parameter.diagonals(), min(highest, parameter.size))  # for a search in a sorted row
    yield from ({"low": low, "high": high} for low, high in _SMALL)


def offsets(parameter: Parameter, end: int, with_empty_runs: bool = False) -> Array:
    """Return offsets from 0 to `end` in uneven runs. Buffers of one length get the same runs."""
    runs = max(parameter.shape[-1] - 1, 1)
    weights = np.arange(runs) * 5 % 7 + 1
    least = (np.arange(runs) % 2 == 0) | (not with_empty_runs)
    least &= end >= runs
    weights *= least | (end < runs)
    cuts = np.cumsum(least) + np.cumsum(weights) * (end - least.sum()) // weights.sum()
    return np.asarray(np.broadcast_to(np.concatenate([[0], cuts])[: parameter.shape[-1]], parameter.shape))


def distinct(parameter: Parameter, count: int) -> Array:
    """Return indices below `count`: all distinct if there are enough, else distinct along each axis."""
    if parameter.size > count:
        return np.asarray(count - 1 - parameter.diagonals() % count)
    spread = np.linspace(count - 1, 0, parameter.size).astype(np.int64)
    order = np.argsort(parameter.random(0, 1 << 30), None, "stable")
    return np.asarray(spread[order].reshape(parameter.shape))


def redrawn(parameter: Parameter, current: Content, draw: int) -> Array:
    """Return other indices in the same range. Indices that place stores stay distinct."""
    values = parameter.elements(current).astype(np.int64)
    count = int(values.max()) + 1
    if parameter.use.places_stores:
        return (values + count * draw // 7 + 1) % count
    return parameter.random(0, count - 1, draw + 1)


def colliding(current: Array) -> Array:
    """Return a quarter of these valid indices, each repeated four times."""
    return np.resize(current.reshape(-1)[: -(-current.size // 4)], current.shape)


def with_sentinels(parameter: Parameter, current: Array) -> Iterator[Array]:
    """Yield copies of `current` that hold a value at or next to a constant that it is compared with."""
    for value in _around_constants(parameter, sorted(parameter.use.constants)[:_MOST_CONSTANTS]):
        yield from holding(current, value)


def whole_range(parameter: Parameter) -> Content:
    """Return values in which every bit is random."""
    lowest, highest = _limits(parameter)
    if highest < 1 << 31:
        return {"low": lowest, "high": highest}
    if highest < 1 << 32:  # the negative ones wrap
        return {"low": -(1 << 31), "high": (1 << 31) - 1}
    upper, lower = (parameter.random(0, (1 << 32) - 1, draw) for draw in (1, 2))
    return np.asarray(upper << 32 | lower).astype(parameter.dtype)


def of_every_size(parameter: Parameter, bits: int) -> Content:
    """Return values of up to `bits` bits. A wide type gets all magnitudes, so that not all overflow."""
    lowest, highest = _limits(parameter)
    width = highest.bit_length()
    if width <= min(bits, 16) or parameter.use.is_packed or (parameter.size > _LISTED and bits >= width):
        return whole_range(parameter)
    if bits < width:
        return {"low": max(lowest, -(1 << bits)), "high": (1 << bits) - 1}
    shifts = np.maximum(parameter.random(-width // 2, width - 1, 3), 0).astype(parameter.dtype)
    values = np.array(parameter.elements(whole_range(parameter)) >> shifts)
    values.reshape(-1)[1:3] = np.array([highest, lowest], parameter.dtype)[: max(values.size - 1, 0)]
    return np.asarray(values)


def edges(parameter: Parameter, extents: Sequence[int], draw: int) -> Array:
    """Return zeros, ones, and the values at and next to those that it is compared with."""
    compared = [*sorted(parameter.use.constants), *(extents if parameter.use.meets_positions else ())]
    return parameter.one_of(np.array(_around_constants(parameter, [0, *compared]), parameter.dtype), draw)


def _below(parameter: Parameter, count: int) -> Content:
    """Return indices below `count`. Both ends occur, so that too wide a range always shows as invalid."""
    low = int(parameter.bound is None and count > 1)  # a length of zero would run nothing
    if parameter.size > _LISTED or not parameter.size:
        return {"low": low, "high": count - 1}
    values = np.array(parameter.random(low, count - 1))
    values.flat[0], values.flat[-1] = low, count - 1
    return values


def _around_constants(parameter: Parameter, constants: Iterable[float]) -> list[int]:
    lowest, highest = _limits(parameter)
    near = (int(each) + step for each in constants if lowest <= each <= highest for step in (0, -1, 1))
    return [value for value in dict.fromkeys(near) if lowest <= value <= highest]


def _limits(parameter: Parameter) -> tuple[int, int]:
    if parameter.dtype == "bool":
        return 0, 1
    return int(np.iinfo(parameter.dtype).min), int(np.iinfo(parameter.dtype).max)
