"""What a case computes: a named operator with shapes and dtype, or a TVMScript function.

A field's default is its simplest value. `size`, `window` and the like are (height, width) in both layouts.
"""

import math
from typing import Any, Literal, get_args

import msgspec

from repro.model import limits
from repro.model.allowlist import check_tvmscript
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES, Data

Pair = tuple[int, int]
Padding = tuple[int, int, int, int]  # top, left, bottom, right
Shape = tuple[int, ...]
Dtype = Literal["float32", "float16", "int8"]
Layout = Literal["NCHW", "NHWC"]
PoolKind = Literal["max", "avg"]
WinogradTile = Literal[2, 4]

_CHOICES = {"dtype": Dtype, "layout": Layout, "kind": PoolKind, "tile": WinogradTile}
_MAY_BE_ZERO = ("padding", "output_padding")
_PYTHON_LOOP = 1 << 16  # the references loop in Python over a window's taps, or along one axis
_FLOAT16_AVERAGE_TERMS = 1 << 14  # beyond it, 1 / terms is subnormal


class Operator(Data, frozen=True, tag_field="operator"):
    """A named operator. `repro.lower.operators` builds it and `repro.execute.reference` checks it."""

    def plain(self) -> dict[str, Any]:
        """The tag and every field, defaults included: what `repro.lower` takes."""
        return {"operator": self.__struct_config__.tag, **msgspec.structs.asdict(self)}


class _Shaped(Operator, frozen=True):
    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            _check_field(name, value)
        self._check()
        if min(self.output_shape) < 1:
            raise InputError("the output would be empty: the window must fit its padded input")
        elements = sum(math.prod(shape) for shape in (*self.input_shapes, self._padded, self.output_shape))
        size = elements * ITEM_BYTES[self.output_dtype]
        limits.require_at_most("the tensors' size in bytes", size, limits.TOTAL_BUFFER_BYTES)
        work = math.prod(self.output_shape) * self.terms
        limits.require_at_most("the number of multiply-adds", work, limits.MULTIPLY_ADDS)

    def _check(self) -> None:
        """Raise InputError where fields that are valid one by one do not go together."""

    @property
    def _padded(self) -> Shape:
        return ()

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        raise NotImplementedError

    @property
    def output_shape(self) -> Shape:
        raise NotImplementedError

    @property
    def output_dtype(self) -> str:
        """A convolution of int8 accumulates in int32."""
        dtype: str = getattr(self, "dtype", "float32")
        return "int32" if dtype == "int8" and isinstance(self, Convolution) else dtype

    @property
    def terms(self) -> int:
        """The most terms that one output element is reduced from."""
        raise NotImplementedError


class Conv2d(_Shaped, frozen=True, tag="conv2d"):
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

    def _check(self) -> None:
        if self.in_channels % self.groups or self.out_channels % self.groups:
            raise InputError(f"{self.groups} groups must divide both in_channels and out_channels")

    @property
    def _padded(self) -> Shape:
        return self.batch, self.in_channels, *padded_size(self.size, self.padding)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return _convolution_inputs(self, self.in_channels // self.groups, self.window)

    @property
    def output_shape(self) -> Shape:
        return laid_out(self.layout, self.batch, self.out_channels, _positions(self))

    @property
    def terms(self) -> int:
        return self.in_channels // self.groups * math.prod(self.window)


class DepthwiseConv2d(_Shaped, frozen=True, tag="depthwise_conv2d"):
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

    @property
    def out_channels(self) -> int:
        return self.channels * self.multiplier

    @property
    def _padded(self) -> Shape:
        return self.batch, self.channels, *padded_size(self.size, self.padding)

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        filters = self.channels, self.multiplier
        weight = (*filters, *self.window) if self.layout == "NCHW" else (*self.window, *filters)
        return laid_out(self.layout, self.batch, self.channels, self.size), weight, *_bias_shapes(self)

    @property
    def output_shape(self) -> Shape:
        return laid_out(self.layout, self.batch, self.out_channels, _positions(self))

    @property
    def terms(self) -> int:
        return math.prod(self.window)


class TransposedConv2d(_Shaped, frozen=True, tag="transposed_conv2d"):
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

    def _check(self) -> None:
        if any(self.output_padding[i] >= self.stride[i] for i in range(2)):
            raise InputError("output_padding must be less than the stride")
        if any(self.padding[i] >= self.window[i % 2] for i in range(4)):
            raise InputError("a transposed convolution's padding must be less than its window")

    @property
    def layout(self) -> Layout:
        return "NCHW"

    @property
    def _padded(self) -> Shape:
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


class WinogradConv2d(_Shaped, frozen=True, tag="winograd_conv2d"):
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
    def _padded(self) -> Shape:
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


class WinogradWeightTransform(_Shaped, frozen=True, tag="winograd_weight_transform"):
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


class _Pool(_Shaped, frozen=True):
    kind: PoolKind
    batch: int
    channels: int
    size: Pair

    def _check(self) -> None:
        if self.kind == "avg" and self.output_dtype == "int8":
            raise InputError("average pooling needs a float dtype: TOPI would sum int8 in int8")
        if self.kind == "avg" and self.output_dtype == "float16":
            limits.require_at_most(
                "the size of a float16 average's window", self.terms, _FLOAT16_AVERAGE_TERMS
            )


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

    def _check(self) -> None:
        super()._check()
        if min(_positions(self)) < 1:
            raise InputError("the window must fit its padded input")
        if any(self.padding[i] >= span(self.window[i % 2], self.dilation[i % 2]) for i in range(4)):
            raise InputError("a pool's padding must be less than its window")

    @property
    def _padded(self) -> Shape:
        padded = padded_size(self.size, self.padding)
        return self.batch, self.channels, *(padded[i] + self.ceil_mode * (self.stride[i] - 1) for i in (0, 1))

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (laid_out(self.layout, self.batch, self.channels, self.size),)

    @property
    def output_shape(self) -> Shape:
        counts = []
        for i, count in enumerate(_positions(self)):
            leftover = self._padded[2 + i] - span(self.window[i], self.dilation[i]) >= count * self.stride[i]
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

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return (laid_out(self.layout, self.batch, self.channels, self.size),)

    @property
    def output_shape(self) -> Shape:
        return laid_out(self.layout, self.batch, self.channels, (1, 1))

    @property
    def terms(self) -> int:
        return math.prod(self.size)


class TVMScript(Operator, frozen=True, tag="tvmscript"):
    """An unscheduled function from a script or a log. Its reference is that function on LLVM."""

    source: str

    def __post_init__(self) -> None:
        check_tvmscript(self.source)


Convolution = Conv2d | DepthwiseConv2d | TransposedConv2d | WinogradConv2d
Pooling = Pool2d | AdaptivePool2d | GlobalPool2d
Named = Convolution | Pooling | WinogradWeightTransform
Workload = Named | TVMScript


def laid_out(layout: Layout, batch: int, channels: int, size: Pair) -> Shape:
    return (batch, channels, *size) if layout == "NCHW" else (batch, *size, channels)


def padded_size(size: Pair, padding: Padding) -> Pair:
    return padding[0] + size[0] + padding[2], padding[1] + size[1] + padding[3]


def span(window: int, dilation: int) -> int:
    """How many inputs lie from a window's first tap to its last."""
    return (window - 1) * dilation + 1


def _positions(op: Conv2d | DepthwiseConv2d | Pool2d) -> Pair:
    padded = padded_size(op.size, op.padding)
    rows, columns = ((padded[i] - span(op.window[i], op.dilation[i])) // op.stride[i] + 1 for i in (0, 1))
    return rows, columns


def _convolution_inputs(op: Conv2d | WinogradConv2d, depth: int, window: Pair) -> tuple[Shape, ...]:
    weight = (op.out_channels, depth, *window) if op.layout == "NCHW" else (*window, depth, op.out_channels)
    return laid_out(op.layout, op.batch, op.in_channels, op.size), weight, *_bias_shapes(op)


def _bias_shapes(op: Convolution) -> tuple[Shape, ...]:
    return ((op.out_channels, 1, 1) if op.layout == "NCHW" else (op.out_channels,),) if op.bias else ()


def _check_field(name: str, value: Any) -> None:
    if name in _CHOICES:
        if value not in (choices := get_args(_CHOICES[name])):
            raise InputError(f"{name} must be {' or '.join(map(str, choices))}, not {repr(value)[:40]}")
    elif not isinstance(value, bool):
        numbers, least = (value,) if isinstance(value, int) else value, int(name not in _MAY_BE_ZERO)
        if min(numbers) < least:
            raise InputError(f"{name} must be at least {least}")
        if not isinstance(value, int):
            largest = math.prod(numbers) if name == "window" else max(numbers)
            limits.require_at_most(f"the {name}", largest, _PYTHON_LOOP)
