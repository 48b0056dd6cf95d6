"""What a case computes: a named operator with shapes and dtype, or a TVMScript function."""

import math
from typing import Literal

from repro.model import limits
from repro.model.allowlist import check_tvmscript
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES, Data

Pair = tuple[int, int]
Shape = tuple[int, ...]
Dtype = Literal["float32", "float16"]


class Operator(Data, frozen=True, tag_field="operator"):
    """A named operator. `repro.lower.operators` builds it and `repro.execute.reference` checks it."""


class Conv2d(Operator, frozen=True, tag="conv2d"):
    batch: int
    in_channels: int
    out_channels: int
    size: Pair
    window: Pair
    stride: Pair = (1, 1)
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)  # top, left, bottom, right
    dilation: Pair = (1, 1)
    dtype: Dtype = "float32"

    def __post_init__(self) -> None:
        shapes = (*self.input_shapes, self.output_shape)
        if min(min(shape) for shape in shapes) < 1:
            raise InputError("every extent must be positive, and the window must fit its input")
        total = sum(math.prod(shape) for shape in shapes) * ITEM_BYTES[self.dtype]
        limits.require_at_most("the tensors' size in bytes", total, limits.TOTAL_BUFFER_BYTES)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (self.batch, self.in_channels, *self.size), (self.out_channels, self.in_channels, *self.window)

    @property
    def output_shape(self) -> Shape:
        padded = [self.size[i] + self.padding[i] + self.padding[i + 2] for i in range(2)]
        spans = [(self.window[i] - 1) * self.dilation[i] + 1 for i in range(2)]
        return (
            self.batch,
            self.out_channels,
            *((padded[i] - spans[i]) // self.stride[i] + 1 for i in range(2)),
        )


class TVMScript(Operator, frozen=True, tag="tvmscript"):
    """An unscheduled function from a script or a log. Its reference is that function on LLVM."""

    source: str

    def __post_init__(self) -> None:
        check_tvmscript(self.source)


Workload = Conv2d | TVMScript
