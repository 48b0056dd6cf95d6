"""Poison: the values that memory holds before a kernel writes it.

No one value shows every read of unwritten memory: `max` and a select swallow a NaN, and an integer or a
boolean has none. So a kernel is run from each of three poisons, and must be right from all of them.
"""

from dataclasses import dataclass

import numpy as np

from repro.model.arrays import Array
from repro.model.kernel import Buffer, Kernel


@dataclass(frozen=True)
class Poison:
    """One byte, repeated, so that it means the same in memory of any width or of no known type."""

    in_floats: int
    in_integers: int
    words: str

    def byte_for(self, buffer: Buffer) -> int:
        return self.in_floats if "float" in buffer.dtype else self.in_integers


POISONS = (
    Poison(0xFF, 0xA5, "NaN in floats and a negative number in integers"),
    Poison(0x7B, 0x7B, "a huge positive number"),
    Poison(0xFB, 0x00, "a huge negative number in floats and zero in integers"),
)
FIRST_POISON = POISONS[0]


def initial_memory(kernel: Kernel, poison: Poison = FIRST_POISON) -> dict[str, Array]:
    """Return every buffer's content before the first launch: inputs filled, the rest poisoned."""
    inputs = kernel.input_arrays()
    return {b.name: inputs[b.name] if b.is_filled else poisoned(b, poison) for b in kernel.buffers}


def poisoned(buffer: Buffer, poison: Poison) -> Array:
    """Return an array of the buffer's shape and type, filled with the poison."""
    return np.full(buffer.nbytes, poison.byte_for(buffer), np.uint8).view(buffer.dtype).reshape(buffer.shape)
