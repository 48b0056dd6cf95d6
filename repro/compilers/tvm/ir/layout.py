"""Where the elements of a function's parameter lie in the memory that its caller passes."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from repro.compilers.tvm.ir.constants import Number, Unsupported, value_at
from repro.compilers.tvm.ir.nodes import VARIABLES, Node, kind
from repro.model.arrays import Array

_WIDEST_ACCESS = 16  # bytes. No alignment beyond this changes what a kernel may do


@dataclass(frozen=True)
class Layout:
    """A buffer's shape, strides and offset, in elements."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @staticmethod
    def dense(shape: tuple[int, ...]) -> "Layout":
        return Layout(shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))))

    @property
    def storage_shape(self) -> tuple[int, ...]:
        """The shape of its memory: `shape` if it is dense, else one axis that spans all elements."""
        axes = zip(self.shape, self.strides, Layout.dense(self.shape).strides, strict=True)
        if 0 in self.shape or not (self.offset or any(n > 1 and own != dense for n, own, dense in axes)):
            return self.shape
        return (self.offset + 1 + sum((n - 1) * by for n, by in zip(self.shape, self.strides, strict=True)),)

    def stored(self, array: Array) -> Array:
        """Return the storage that holds `array`, with ones in the gaps between its elements."""
        if self.storage_shape == self.shape:
            return array
        storage = np.ones(self.storage_shape, array.dtype)
        steps = [stride * array.itemsize for stride in self.strides]
        np.lib.stride_tricks.as_strided(storage[self.offset :], self.shape, steps)[...] = array
        return storage


def layout_of(buffer: Node, sizes: Mapping[str, Number]) -> Layout:
    """Return the buffer's layout. A symbolic stride or offset that `sizes` lacks is taken to be dense."""
    shape = tuple(int(value_at(extent, sizes)) for extent in buffer.shape)
    strides: list[int] = []
    inner = 1
    for extent, stride in reversed(list(zip(shape, buffer.strides or [None] * len(shape), strict=True))):
        strides.insert(0, inner if stride is None else _declared(stride, sizes, inner))
        inner = strides[0] * extent
    offset = _declared(buffer.elem_offset, sizes, 0)
    if min(offset, *strides, 0) < 0 and min(shape, default=0) >= 0:
        raise Unsupported(f"{buffer.name} has a negative stride or offset")
    return Layout(shape, tuple(strides), offset)


def layout_variables(buffer: Node, layout: Layout) -> Iterator[tuple[Node, int]]:
    """Yield each variable among the buffer's strides and offset, with its value in `layout`."""
    pairs = [(buffer.elem_offset, layout.offset), *zip(buffer.strides, layout.strides, strict=False)]
    return ((variable, value) for variable, value in pairs if kind(variable) in VARIABLES)


def as_a_view(buffer: Node, sizes: Mapping[str, Number]) -> dict[str, int]:
    """Return values for a symbolic offset and strides that make the buffer a view into a larger one."""
    found, inner = {}, 1
    if kind(buffer.elem_offset) in VARIABLES:
        found[str(buffer.elem_offset.name)] = 3 * max(int(buffer.offset_factor), 1)
    for extent, stride in reversed(list(zip(buffer.shape, buffer.strides, strict=False))):
        if kind(stride) in VARIABLES and str(stride.name) not in sizes:
            found[str(stride.name)] = inner + 1
        inner = _declared(stride, {**sizes, **found}, inner) * int(value_at(extent, sizes))
    return found


def narrow_alignment(buffer: Node) -> int | None:
    """Return the buffer's declared alignment in bytes, if it is less than a vector access could need."""
    declared = int(buffer.data_alignment)
    return declared if 0 < declared < _WIDEST_ACCESS else None


def _declared(expression: Node, sizes: Mapping[str, Number], dense: int) -> int:
    is_open = kind(expression) in VARIABLES and str(expression.name) not in sizes
    return dense if is_open else int(value_at(expression, sizes))
