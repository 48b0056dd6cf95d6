"""All of a kernel's buffers in one block, with guard bands between them.

A small overrun does not trap on a GPU. A write changes a band, and a read brings poison into the output.
"""

import numpy as np

from repro.devices.outputs import compare
from repro.devices.poison import FIRST_POISON, Poison
from repro.model.arrays import Array
from repro.model.kernel import Kernel
from repro.model.verdict import Access, Evidence, Observation

GUARD_BYTES = 16 * 1024  # on each side of each buffer
_ALIGNMENT = 256  # what cudaMalloc promises


class GuardedMemory:
    """A kernel's buffers and their guard bands. Call `poison`, then copy `content` to the device."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel, self._buffers, self._inputs = kernel, kernel.buffers, kernel.input_arrays()
        spans = [-(-buffer.nbytes // _ALIGNMENT) * _ALIGNMENT + 2 * GUARD_BYTES for buffer in kernel.buffers]
        self._edges = [0, *np.cumsum(spans).tolist()]
        self.content: Array = np.empty(self._edges[-1], np.uint8)

    def poison(self, poison: Poison) -> None:
        """Fill the inputs with their values, and all else with poison."""
        starts = self.addresses(0)
        for position, buffer in enumerate(self._buffers):
            span = self.content[self._edges[position] : self._edges[position + 1]]
            if poison == FIRST_POISON:
                # A NaN as half and as float, and different for each buffer, so a copy between bands shows.
                span.view(np.uint16)[:] = 0xFF80 + position % 0x7F
            else:
                span[:] = poison.byte_for(buffer)
            own = self.content[starts[buffer.name] :][: buffer.nbytes]
            if buffer.is_filled:
                own[:] = self._inputs[buffer.name].ravel().view(np.uint8)
            else:
                own[:] = poison.byte_for(buffer)

    def addresses(self, base: int) -> dict[str, int]:
        return {
            b.name: base + edge + GUARD_BYTES + b.misalignment
            for b, edge in zip(self._buffers, self._edges, strict=False)
        }

    def arrays(self, block: Array) -> dict[str, Array]:
        starts = self.addresses(0)
        return {
            b.name: block[starts[b.name] :][: b.nbytes].view(b.dtype).reshape(b.shape) for b in self._buffers
        }

    def judge(self, after: Array, poison: Poison, by_tvm: bool) -> Observation:
        """Judge `after`, the block as a run from `poison` left it: stray writes first, then the outputs."""
        return self.stray_write(after) or compare(self._kernel, self.arrays(after), poison, by_tvm)

    def stray_write(self, after: Array) -> Observation | None:
        """Return the fault for the first changed byte of a guard band or an input, if there is one."""
        changed = after != self.content
        starts = self.addresses(0)
        for buffer in self._buffers:
            if buffer.role != "input":
                changed[starts[buffer.name] :][: buffer.nbytes] = False
        if not changed.any():
            return None
        first = int(changed.argmax())
        buffer = self._buffers[int(np.searchsorted(self._edges, first, side="right")) - 1]
        offset = first - starts[buffer.name]
        place = "the input" if 0 <= offset < buffer.nbytes else "the guard band of"
        message = (
            f"the kernel wrote to {place} {buffer.name} ({buffer.nbytes} bytes), at byte offset {offset}"
        )
        access = Access("write", "global", buffer.name, offset)
        return Observation("fault", "launch", "out-of-bounds-write", Evidence(message, (access,)))
