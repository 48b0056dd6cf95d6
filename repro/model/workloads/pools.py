"""Max and average pooling."""

import math

from repro.model import limits
from repro.model.errors import InputError
from repro.model.workloads.base import (
    Dtype,
    Layout,
    Padding,
    Pair,
    PoolKind,
    Shape,
    Shaped,
    laid_out,
    padded_size,
    positions,
    span,
)

_NARROW_AVERAGE_TERMS = 1 << 14  # beyond it, 1 / terms is subnormal in float16


class _Pool(Shaped, frozen=True):
    kind: PoolKind
    batch: int
    channels: int
    size: Pair

    def _check(self) -> None:
        if self.kind == "avg" and self.output_dtype == "int8":
            raise InputError("average pooling needs a float dtype: TOPI would sum int8 in int8")
        if self.kind == "avg" and self.output_dtype != "float32":
            what = f"the size of a {self.output_dtype} average's window"
            limits.require_at_most(what, self.terms, _NARROW_AVERAGE_TERMS)


class Pool2d(_Pool, frozen=True, tag="pool2d"):
    """`ceil_mode` adds a last, partial window, unless it would start beyond the input."""

    window: Pair
    stride: Pair = (1, 1)
    padding: Padding = (0, 0, 0, 0)
    dilation: Pair = (1, 1)
    dtype: Dtype = "float32"
    layout: Layout = "NCHW"
    ceil_mode: bool = False
    count_include_pad: bool = False
    dynamic_batch: bool = False

    def _check(self) -> None:
        super()._check()
        if min(positions(self.size, self.padding, self.window, self.stride, self.dilation)) < 1:
            raise InputError("the window must fit its padded input")
        if any(self.padding[i] >= span(self.window[i % 2], self.dilation[i % 2]) for i in range(4)):
            raise InputError("a pool's padding must be less than its window")

    @property
    def padded_shape(self) -> Shape:
        padded = padded_size(self.size, self.padding)
        return self.batch, self.channels, *(padded[i] + self.ceil_mode * (self.stride[i] - 1) for i in (0, 1))

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (laid_out(self.layout, self.batch, self.channels, self.size),)

    @property
    def output_shape(self) -> Shape:
        counts = []
        for i, count in enumerate(
            positions(self.size, self.padding, self.window, self.stride, self.dilation)
        ):
            leftover = (
                self.padded_shape[2 + i] - span(self.window[i], self.dilation[i]) >= count * self.stride[i]
            )
            counts.append(count + (leftover and count * self.stride[i] < self.padding[i] + self.size[i]))
        return laid_out(self.layout, self.batch, self.channels, (counts[0], counts[1]))

    @property
    def terms(self) -> int:
        return math.prod(self.window)


class AdaptivePool2d(_Pool, frozen=True, tag="adaptive_pool2d"):
    """Output i of n covers the inputs from floor(i * size / n) up to ceil((i + 1) * size / n)."""

    output_size: Pair = (1, 1)
    dtype: Dtype = "float32"
    layout: Layout = "NCHW"
    dynamic_batch: bool = False

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (laid_out(self.layout, self.batch, self.channels, self.size),)

    @property
    def output_shape(self) -> Shape:
        return laid_out(self.layout, self.batch, self.channels, self.output_size)

    @property
    def terms(self) -> int:
        pairs = zip(self.size, self.output_size, strict=True)
        return math.prod(size // count + (2 if size % count else 0) for size, count in pairs)


class GlobalPool2d(_Pool, frozen=True, tag="global_pool2d"):
    dtype: Dtype = "float32"
    layout: Layout = "NCHW"
    dynamic_batch: bool = False

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (laid_out(self.layout, self.batch, self.channels, self.size),)

    @property
    def output_shape(self) -> Shape:
        return laid_out(self.layout, self.batch, self.channels, (1, 1))

    @property
    def terms(self) -> int:
        return math.prod(self.size)


Pooling = Pool2d | AdaptivePool2d | GlobalPool2d
