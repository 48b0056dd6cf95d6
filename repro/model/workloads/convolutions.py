"""Convolutions. Each may be followed by a bias for each output channel, then by a ReLU."""

import math
from typing import Literal

from repro.model.errors import InputError
from repro.model.workloads.base import (
    Accumulator,
    Dtype,
    Layout,
    Padding,
    Pair,
    Shape,
    Shaped,
    SumOfProducts,
    WinogradTile,
    is_channels_last,
    laid_out,
    padded_size,
    positions,
)


class DirectConvolution(SumOfProducts, frozen=True):
    """Weights are (out, in, *window), or (*window, in, out) where the data's channels come last.

    A subclass says how many spatial axes there are.
    """

    batch: int
    in_channels: int
    out_channels: int
    size: Shape
    window: Shape
    stride: Shape = ()
    padding: Shape = ()
    dilation: Shape = ()
    dtype: Dtype = "float32"
    layout: str = ""
    groups: int = 1
    bias: bool = False
    relu: bool = False
    accumulator: Accumulator = None
    dynamic_batch: bool = False

    def _check(self) -> None:
        if self.in_channels % self.groups or self.out_channels % self.groups:
            raise InputError(f"{self.groups} groups must divide both in_channels and out_channels")

    @property
    def padded_shape(self) -> Shape:
        return self.batch, self.in_channels, *padded_size(self.size, self.padding)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return _convolution_inputs(self, self.in_channels // self.groups, self.window)

    @property
    def output_shape(self) -> Shape:
        return laid_out(
            self.layout,
            self.batch,
            self.out_channels,
            positions(self.size, self.padding, self.window, self.stride, self.dilation),
        )

    @property
    def terms(self) -> int:
        return self.in_channels // self.groups * math.prod(self.window)


class Conv1d(DirectConvolution, frozen=True, tag="conv1d"):
    size: tuple[int]
    window: tuple[int]
    stride: tuple[int] = (1,)
    padding: Pair = (0, 0)
    dilation: tuple[int] = (1,)
    layout: Literal["NCW", "NWC"] = "NCW"


class Conv2d(DirectConvolution, frozen=True, tag="conv2d"):
    size: Pair
    window: Pair
    stride: Pair = (1, 1)
    padding: Padding = (0, 0, 0, 0)
    dilation: Pair = (1, 1)
    layout: Layout = "NCHW"


class Conv3d(DirectConvolution, frozen=True, tag="conv3d"):
    size: tuple[int, int, int]
    window: tuple[int, int, int]
    stride: tuple[int, int, int] = (1, 1, 1)
    padding: tuple[int, int, int, int, int, int] = (0, 0, 0, 0, 0, 0)
    dilation: tuple[int, int, int] = (1, 1, 1)
    layout: Literal["NCDHW", "NDHWC"] = "NCDHW"


class DepthwiseConv2d(SumOfProducts, frozen=True, tag="depthwise_conv2d"):
    """Weights are (channels, multiplier, *window) for NCHW data, and window first for NHWC."""

    batch: int
    channels: int
    size: Pair
    window: Pair
    stride: Pair = (1, 1)
    padding: Padding = (0, 0, 0, 0)
    dilation: Pair = (1, 1)
    dtype: Dtype = "float32"
    layout: Layout = "NCHW"
    multiplier: int = 1
    bias: bool = False
    relu: bool = False
    accumulator: Accumulator = None
    dynamic_batch: bool = False

    @property
    def out_channels(self) -> int:
        return self.channels * self.multiplier

    @property
    def padded_shape(self) -> Shape:
        return self.batch, self.channels, *padded_size(self.size, self.padding)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        filters = self.channels, self.multiplier
        weight = (*filters, *self.window) if self.layout == "NCHW" else (*self.window, *filters)
        return laid_out(self.layout, self.batch, self.channels, self.size), weight, *_bias_shapes(self)

    @property
    def output_shape(self) -> Shape:
        return laid_out(
            self.layout,
            self.batch,
            self.out_channels,
            positions(self.size, self.padding, self.window, self.stride, self.dilation),
        )

    @property
    def terms(self) -> int:
        return math.prod(self.window)


class TransposedConv2d(SumOfProducts, frozen=True, tag="transposed_conv2d"):
    """NCHW data and IOHW weights. `padding` is cut off the output; `output_padding` is added to its end."""

    batch: int
    in_channels: int
    out_channels: int
    size: Pair
    window: Pair
    stride: Pair = (1, 1)
    padding: Padding = (0, 0, 0, 0)
    output_padding: Pair = (0, 0)
    dtype: Dtype = "float32"
    bias: bool = False
    relu: bool = False
    accumulator: Accumulator = None
    dynamic_batch: bool = False

    def _check(self) -> None:
        if any(self.output_padding[i] >= self.stride[i] for i in range(2)):
            raise InputError("output_padding must be less than the stride")
        if any(self.padding[i] >= self.window[i % 2] for i in range(4)):
            raise InputError("a transposed convolution's padding must be less than its window")

    @property
    def layout(self) -> Layout:
        return "NCHW"

    @property
    def padded_shape(self) -> Shape:
        return self.batch, self.in_channels, *(self.output_shape[2 + i] + self.window[i] - 1 for i in (0, 1))

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        weight = self.in_channels, self.out_channels, *self.window
        return (self.batch, self.in_channels, *self.size), weight, *_bias_shapes(self)

    @property
    def output_shape(self) -> Shape:
        full = ((self.size[i] - 1) * self.stride[i] + self.window[i] + self.output_padding[i] for i in (0, 1))
        cut = padded_size((0, 0), self.padding)
        return self.batch, self.out_channels, *(extent - cut[i] for i, extent in enumerate(full))

    @property
    def terms(self) -> int:
        return self.in_channels * math.prod(self.window)


class WinogradConv2d(SumOfProducts, frozen=True, tag="winograd_conv2d"):
    """A 3x3 convolution of stride 1 in float32, computed in output tiles of `tile` x `tile`."""

    batch: int
    in_channels: int
    out_channels: int
    size: Pair
    padding: Padding = (0, 0, 0, 0)
    tile: WinogradTile = 2
    layout: Layout = "NCHW"
    bias: bool = False
    relu: bool = False

    @property
    def padded_shape(self) -> Shape:
        return self.batch, self.in_channels, *padded_size(self.size, self.padding)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return _convolution_inputs(self, self.in_channels, (3, 3))

    @property
    def output_shape(self) -> Shape:
        height, width = padded_size(self.size, self.padding)
        return laid_out(self.layout, self.batch, self.out_channels, (height - 2, width - 2))

    @property
    def terms(self) -> int:
        return self.in_channels * 9


class WinogradWeightTransform(Shaped, frozen=True, tag="winograd_weight_transform"):
    """G g Gᵀ for each 3x3 filter g of float32 OIHW weights."""

    out_channels: int
    in_channels: int
    tile: WinogradTile = 2

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return ((self.out_channels, self.in_channels, 3, 3),)

    @property
    def output_shape(self) -> Shape:
        return self.tile + 2, self.tile + 2, self.out_channels, self.in_channels

    @property
    def terms(self) -> int:
        return 9


Convolution = Conv1d | Conv2d | Conv3d | DepthwiseConv2d | TransposedConv2d | WinogradConv2d


def _convolution_inputs(
    op: DirectConvolution | WinogradConv2d, depth: int, window: Shape
) -> tuple[Shape, ...]:
    filters = op.out_channels
    weight = (*window, depth, filters) if is_channels_last(op.layout) else (filters, depth, *window)
    return laid_out(op.layout, op.batch, op.in_channels, op.size), weight, *_bias_shapes(op)


def _bias_shapes(op: DirectConvolution | Convolution) -> tuple[Shape, ...]:
    units = () if is_channels_last(op.layout) else (1,) * len(op.size)
    return ((op.out_channels, *units),) if op.bias else ()
