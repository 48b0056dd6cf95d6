"""Convolutions. Each may be followed by a bias for each output channel, then by a ReLU."""

import math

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
    laid_out,
    padded_size,
    positions,
)


class Conv2d(SumOfProducts, frozen=True, tag="conv2d"):
    """Weights are OIHW for NCHW data, and HWIO for NHWC."""

    batch: int
    in_channels: int
    out_channels: int
    size: Pair
    window: Pair
    stride: Pair = (1, 1)
    padding: Padding = (0, 0, 0, 0)
    dilation: Pair = (1, 1)
    dtype: Dtype = "float32"
    layout: Layout = "NCHW"
    groups: int = 1
    bias: bool = False
    relu: bool = False
    accumulator: Accumulator = None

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


Convolution = Conv2d | DepthwiseConv2d | TransposedConv2d | WinogradConv2d


def _convolution_inputs(op: Conv2d | WinogradConv2d, depth: int, window: Pair) -> tuple[Shape, ...]:
    weight = (op.out_channels, depth, *window) if op.layout == "NCHW" else (*window, depth, op.out_channels)
    return laid_out(op.layout, op.batch, op.in_channels, op.size), weight, *_bias_shapes(op)


def _bias_shapes(op: Convolution) -> tuple[Shape, ...]:
    return ((op.out_channels, 1, 1) if op.layout == "NCHW" else (op.out_channels,),) if op.bias else ()
