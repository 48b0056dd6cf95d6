"""Input values that are the same on every machine and NumPy release, and arrays as text."""

import base64
import math
import zlib
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from repro.model.errors import InputError

Array = NDArray[Any]
_BLOCK = 1 << 16  # elements; the 64-bit temporaries stay in the cache


def input_array(
    seed: int,
    position: int,
    shape: Sequence[int],
    dtype: str,
    low: int,
    high: int,
    one_in: int = 1,
    divisor: int = 1,
    data: str | None = None,
) -> Array:
    """Return the input for buffer number `position`: integers in low..high over `divisor`, or else `data`.

    Zero is left out, because a term multiplied by zero cannot be seen to be missing. Only about
    one element in `one_in` keeps its value; the rest are zero.
    """
    if data is not None:
        return unpack(data, shape, dtype).copy()
    array = np.empty(math.prod(shape), dtype)
    skips_zero = low < 0 < high
    for start in range(0, array.size, _BLOCK):
        bits = _mixed_bits(seed * 1021 + position, start, min(array.size, start + _BLOCK))
        values = ((bits >> 32) % (high - low + 1 - skips_zero)).astype(np.int64) + low
        if skips_zero:
            values += values >= 0
        if one_in > 1:
            values *= (bits & 0xFFFFFFFF) % one_in == 0
        array[start : start + _BLOCK] = values if divisor == 1 else values / divisor
    return array.reshape(shape)


def largest_exact(dtype: str) -> int:
    """Return the number up to which a float type holds every integer, as far as 32-bit inputs reach."""
    bits = ml_dtypes.finfo(dtype).nmant if "float" in dtype else 31  # type: ignore[no-untyped-call]
    return min(2 << bits, (1 << 31) - 1)


def exact_magnitude(dtype: str, terms: int, factors: int) -> tuple[int, int]:
    """Return the largest input and the `one_in` at which a sum of `terms` products is exact in any order.

    Each product has `factors` inputs. Where even ones would overflow the mantissa, inputs are thinned.
    """
    exact_up_to = largest_exact(dtype)
    if terms > exact_up_to:
        return 1, math.ceil(2 * terms / exact_up_to)
    largest = math.floor((exact_up_to // max(terms, 1)) ** (1 / factors))
    return min(largest, 127), 1


def pack(array: Array) -> str:
    return base64.b64encode(zlib.compress(np.ascontiguousarray(array).tobytes(), 1)).decode()


def unpack(text: str, shape: Sequence[int], dtype: str) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text, validate=True), size + 1)
    except (ValueError, zlib.error) as error:
        raise InputError(f"the packed array is damaged: {error}") from None
    if len(raw) != size:
        raise InputError(f"the packed array does not have the buffer's {size:,} bytes")
    return np.frombuffer(raw, dtype).reshape(shape)


def _mixed_bits(stream: int, start: int, stop: int) -> Array:
    """Return SplitMix64 of a counter. NumPy does not promise that its own generators stay the same."""
    bits = (
        np.arange(start + 1, stop + 1, dtype=np.uint64) + np.uint64(stream % (1 << 32) << 32)
    ) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    mixed: Array = bits ^ bits >> 31
    return mixed
