"""What all named operators share: their fields' types, their checks and the geometry of a window."""

import math
from typing import Any, Literal, get_args

import msgspec

from repro.model import limits
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES, Data

Pair = tuple[int, int]
Padding = tuple[int, int, int, int]  # top, left, bottom, right
Shape = tuple[int, ...]
Dtype = Literal["float32", "float16", "int8"]
Accumulator = Literal["float32"] | None  # what products are summed in; by default the dtype itself
Layout = Literal["NCHW", "NHWC"]
PoolKind = Literal["max", "avg"]
WinogradTile = Literal[2, 4]

_CHOICES: dict[str, tuple[object, ...]] = {
    "dtype": get_args(Dtype),
    "accumulator": ("float32", None),
    "layout": get_args(Layout),
    "kind": get_args(PoolKind),
    "tile": get_args(WinogradTile),
}
_MAY_BE_ZERO = ("padding", "output_padding")
_PYTHON_LOOP = 1 << 16  # the references loop in Python over a window's taps, or along one axis


class Operator(Data, frozen=True, tag_field="operator"):
    """A named operator. `repro.lower.operators` builds it and `repro.execute.reference` checks it."""

    def plain(self) -> dict[str, Any]:
        """The tag and every field, defaults included: what `repro.lower` takes."""
        return {"operator": self.__struct_config__.tag, **msgspec.structs.asdict(self)}


class Shaped(Operator, frozen=True):
    """An operator whose fields give its shapes. They are checked before anything is allocated."""

    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            _check_field(name, value)
        self._check()
        if min(self.output_shape) < 1:
            raise InputError("the output would be empty: the window must fit its padded input")
        elements = sum(
            math.prod(shape) for shape in (*self.input_shapes, self.padded_shape, self.output_shape)
        )
        size = elements * ITEM_BYTES[self.output_dtype]
        limits.require_at_most("the tensors' size in bytes", size, limits.TOTAL_BUFFER_BYTES)
        work = math.prod(self.output_shape) * self.terms
        limits.require_at_most("the number of multiply-adds", work, limits.MULTIPLY_ADDS)

    def _check(self) -> None:
        """Raise InputError where fields that are valid one by one do not go together."""

    @property
    def padded_shape(self) -> Shape:
        """The padded input, which TOPI and the reference both materialise."""
        return ()

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        raise NotImplementedError

    @property
    def output_shape(self) -> Shape:
        raise NotImplementedError

    @property
    def output_dtype(self) -> str:
        return str(getattr(self, "dtype", "float32"))

    @property
    def terms(self) -> int:
        """The most terms that one output element is reduced from."""
        raise NotImplementedError


class SumOfProducts(Shaped, frozen=True):
    """A convolution or a matrix product. Its output and its bias have the type that it accumulates in."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if getattr(self, "accumulator", None) and super().output_dtype == "int8":
            raise InputError("int8 always accumulates in int32: leave the accumulator out")

    @property
    def output_dtype(self) -> str:
        dtype = super().output_dtype
        return getattr(self, "accumulator", None) or ("int32" if dtype == "int8" else dtype)


def laid_out(layout: Layout, batch: int, channels: int, size: Pair) -> Shape:
    return (batch, channels, *size) if layout == "NCHW" else (batch, *size, channels)


def padded_size(size: Pair, padding: Padding) -> Pair:
    return padding[0] + size[0] + padding[2], padding[1] + size[1] + padding[3]


def span(window: int, dilation: int) -> int:
    """How many inputs lie from a window's first tap to its last."""
    return (window - 1) * dilation + 1


def positions(size: Pair, padding: Padding, window: Pair, stride: Pair, dilation: Pair) -> Pair:
    """How many places the window takes along each axis while it lies wholly in the padded input."""
    padded = padded_size(size, padding)
    rows, columns = ((padded[i] - span(window[i], dilation[i])) // stride[i] + 1 for i in (0, 1))
    return rows, columns


def _check_field(name: str, value: Any) -> None:
    if name in _CHOICES:
        if value not in (choices := _CHOICES[name]):
            raise InputError(f"{name} must be {' or '.join(map(str, choices))}, not {repr(value)[:40]}")
    elif not isinstance(value, bool):
        numbers, least = (value,) if isinstance(value, int) else value, int(name not in _MAY_BE_ZERO)
        if min(numbers) < least:
            raise InputError(f"{name} must be at least {least}")
        if not isinstance(value, int):
            largest = math.prod(numbers) if name == "window" else max(numbers)
            limits.require_at_most(f"the {name}", largest, _PYTHON_LOOP)
