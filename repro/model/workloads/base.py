"""What all named operators share: their fields' types, their checks and the geometry of a window."""

import functools
import math
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import msgspec

from repro.model import limits
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES, Data

Pair = tuple[int, int]
Padding = tuple[int, int, int, int]  # top, left, bottom, right
Shape = tuple[int, ...]
Extents = TypeVar("Extents", bound=Shape)  # one number for each spatial axis
Float = Literal["float32", "float16", "bfloat16"]
Dtype = Literal["float32", "float16", "bfloat16", "int8"]
Accumulator = Literal["float32", None]  # what products are summed in; by default the dtype itself
Layout = Literal["NCHW", "NHWC"]
PoolKind = Literal["max", "avg"]
WinogradTile = Literal[2, 4]

_MAY_BE_ZERO = ("padding", "output_padding")
_PYTHON_LOOP = 1 << 16  # the references loop in Python over a window's taps, or along one axis


class Operator(Data, frozen=True, tag_field="operator"):
    """A named operator. A compiler builds it, and `repro.compilers.numpy_reference` checks it."""

    def plain(self) -> dict[str, Any]:
        """The tag and every field, defaults included: what `repro.compilers.tvm` takes."""
        return {"operator": self.__struct_config__.tag, **msgspec.structs.asdict(self)}


class Shaped(Operator, frozen=True):
    """An operator whose fields give its shapes. They are checked before anything is allocated."""

    def __post_init__(self) -> None:
        for name, annotation in _annotations(type(self)):
            _check_field(name, getattr(self, name), annotation)
        self._check()
        if min(self.output_shape) < 1:
            raise InputError("the output would be empty: the window must fit its padded input")
        elements = sum(
            math.prod(shape) for shape in (*self.input_shapes, self.padded_shape, self.output_shape)
        )
        size = elements * ITEM_BYTES[self.output_dtype]
        limits.require_at_most("the tensors' size in bytes", size, limits.TOTAL_BUFFER_BYTES)
        limits.require_at_most("the number of multiply-adds", self.work, limits.MULTIPLY_ADDS)

    def plain(self) -> dict[str, Any]:
        """A dynamic batch adds `sizes`, the value of its variable, as a TVMScript function has."""
        fields = super().plain()
        return fields | {"sizes": {"batch": fields["batch"]}} if fields.get("dynamic_batch") else fields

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

    @property
    def work(self) -> int:
        """The terms of all reductions together."""
        return math.prod(self.output_shape) * self.terms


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


def is_channels_last(layout: str) -> bool:
    return layout.endswith("C")


def laid_out(layout: str, batch: int, channels: int, size: Shape) -> Shape:
    return (batch, *size, channels) if is_channels_last(layout) else (batch, channels, *size)


def spatial_part(layout: str, shape: Shape) -> Shape:
    return shape[1:-1] if is_channels_last(layout) else shape[2:]


def padded_size(size: Extents, padding: Shape) -> Extents:
    """Return the size with its padding, which lists what goes before each axis and then what goes after."""
    return cast(Extents, tuple(padding[i] + extent + padding[len(size) + i] for i, extent in enumerate(size)))


def span(window: int, dilation: int) -> int:
    """How many inputs lie from a window's first tap to its last."""
    return (window - 1) * dilation + 1


def positions(size: Shape, padding: Shape, window: Shape, stride: Shape, dilation: Shape) -> Shape:
    """How many places the window takes along each axis while it lies wholly in the padded input."""
    padded = padded_size(size, padding)
    return tuple((extent - span(window[i], dilation[i])) // stride[i] + 1 for i, extent in enumerate(padded))


@functools.cache
def _annotations(operator: type[Shaped]) -> list[tuple[str, Any]]:
    return [(field.name, field.type) for field in msgspec.structs.fields(operator)]


def _check_field(name: str, value: Any, annotation: Any) -> None:
    """Check a field against its annotation, which msgspec does for files but not for calls from Python."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        if value not in parts:
            raise InputError(f"{name} must be {' or '.join(map(str, parts))}, not {repr(value)[:40]}")
    elif origin is tuple and (isinstance(value, int) or len(value) != len(parts)):
        raise InputError(f"{name} must be a tuple of length {len(parts)}, not {repr(value)[:40]}")
    elif not isinstance(value, bool):
        numbers, least = (value,) if isinstance(value, int) else value, int(name not in _MAY_BE_ZERO)
        if min(numbers) < least:
            raise InputError(f"{name} must be at least {least}")
        if not isinstance(value, int):
            largest = math.prod(numbers) if name == "window" else max(numbers)
            limits.require_at_most(f"the {name}", largest, _PYTHON_LOOP)
