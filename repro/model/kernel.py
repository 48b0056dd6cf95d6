"""A Kernel: source with its buffers, launches and expected output. It runs without TVM."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec.structs import replace

from repro.model import limits
from repro.model.errors import InputError

if TYPE_CHECKING:
    from repro.model.arrays import Array

ITEM_BYTES = {
    "bool": 1,
    "int8": 1,
    "uint8": 1,
    "float8_e4m3fn": 1,
    "float8_e5m2": 1,
    "int16": 2,
    "uint16": 2,
    "float16": 2,
    "bfloat16": 2,
    "int32": 4,
    "uint32": 4,
    "float32": 4,
    "int64": 8,
    "uint64": 8,
    "float64": 8,
}
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{0,255}", re.ASCII)
_ALIGNED_SHARED = re.compile(r"(?<!extern )(__shared__) (?:alignas|__align__)\(\d+\)")


class Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Base of the model's records: frozen, hashable, and strict about what a file may hold."""


class Values(Data, frozen=True):
    """What an input is filled with: see `arrays.input_array`."""

    low: int
    high: int
    one_in: int = 1
    divisor: int = 1
    data: str | None = None  # `arrays.pack` of the whole input, which then replaces the fields above

    def __post_init__(self) -> None:
        if not (-(1 << 31) <= self.low <= self.high < 1 << 31 and 1 <= self.one_in < 1 << 31):
            raise InputError("input values need 32-bit low <= high, and one_in >= 1")
        if not 1 <= self.divisor < 1 << 31:
            raise InputError("the divisor of input values must be a positive 32-bit integer")


class Tolerance(Data, frozen=True):
    """An element is right within `absolute + relative * |expected|`. The default is exact."""

    absolute: float = 0.0
    relative: float = 0.0

    def __post_init__(self) -> None:
        if not (0 <= self.absolute < math.inf and 0 <= self.relative < 1):
            raise InputError("a tolerance needs a finite absolute >= 0, and 0 <= relative < 1")


class Buffer(Data, frozen=True):
    name: str
    role: Literal["input", "output", "workspace"]
    dtype: str
    shape: tuple[int, ...]
    values: Values = Values(-9, 9)  # where it `is_filled`
    expected: str | None = None  # outputs only: `arrays.pack` of the expected output
    # In place of the tolerance: how far off each element may be, as packed float32. Infinity: not compared.
    slack: str | None = None
    in_place: bool = False  # an output that is read before it is written, or is written only in part
    alignment: Literal[1, 2, 4, 8] | None = None  # bytes, where its function allows so few

    def __post_init__(self) -> None:
        _require_identifier("buffer", self.name)
        if self.dtype not in ITEM_BYTES:
            raise InputError(f"buffer {self.name} has the unsupported dtype {self.dtype[:40]!r}")
        if len(self.shape) > 16 or any(extent < 0 for extent in self.shape):
            raise InputError(f"buffer {self.name} needs at most 16 extents, none of them negative")

    @property
    def is_filled(self) -> bool:
        """Whether it holds `values` before the first launch. Any other buffer holds poison."""
        return self.role == "input" or self.in_place

    @property
    def misalignment(self) -> int:
        """The bytes by which it is moved off a fresh allocation, so that it has only its `alignment`."""
        return max(self.alignment, ITEM_BYTES[self.dtype]) if self.alignment else 0

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * ITEM_BYTES[self.dtype]


class Scalar(Data, frozen=True):
    """An argument that is passed by value. JSON has no infinity or NaN, so those are kept as words."""

    dtype: str
    value: int | float | Literal["inf", "-inf", "nan"]

    def __post_init__(self) -> None:
        if self.dtype not in ITEM_BYTES:
            raise InputError(f"a scalar argument has the unsupported dtype {self.dtype[:40]!r}")
        value = self.number
        if "float" in self.dtype:
            if isinstance(value, float) and not math.isfinite(value):
                msgspec.structs.force_setattr(self, "value", str(float(value)))
            elif isinstance(value, int) and abs(value) >= 1 << 63:
                raise InputError(f"write the scalar {str(value)[:40]} as a float")
            return
        count = 2 if self.dtype == "bool" else 1 << 8 * ITEM_BYTES[self.dtype]
        lowest = -count // 2 if self.dtype.startswith("int") else 0
        if not (lowest <= value < lowest + count and value == int(value)):
            raise InputError(f"a scalar of dtype {self.dtype} cannot hold {str(value)[:40]}")

    @property
    def number(self) -> int | float:
        return float(self.value) if isinstance(self.value, str) else self.value


class Launch(Data, frozen=True):
    function: str
    arguments: tuple[str | Scalar, ...]  # a string names a buffer
    grid: tuple[int, int, int] = (1, 1, 1)
    block: tuple[int, int, int] = (1, 1, 1)
    dynamic_shared_bytes: int = 0

    def __post_init__(self) -> None:
        _require_identifier("kernel", self.function)
        if self.dynamic_shared_bytes < 0:
            raise InputError(f"the launch of {self.function} has negative dynamic_shared_bytes")


class Kernel(Data, frozen=True):
    source: str
    buffers: tuple[Buffer, ...]
    launches: tuple[Launch, ...]
    seed: int = 0
    tolerance: Tolerance = Tolerance()

    def __post_init__(self) -> None:
        limits.require_at_most("the length of the CUDA source", len(self.source), limits.CUDA_SOURCE_BYTES)
        limits.require_at_most("the number of launches", len(self.launches), limits.LAUNCHES)
        limits.require_at_most("the number of buffers", len(self.buffers), limits.BUFFERS)
        total = sum(buffer.nbytes for buffer in self.buffers)
        limits.require_at_most("the buffers' size in bytes", total, limits.TOTAL_BUFFER_BYTES)
        names = {buffer.name for buffer in self.buffers}
        if len(names) != len(self.buffers):
            raise InputError("two buffers have the same name")
        for launch in self.launches:
            for argument in launch.arguments:
                if isinstance(argument, str) and argument not in names:
                    raise InputError(f"{launch.function} is passed {argument[:60]!r}, which is no buffer")

    @property
    def outputs(self) -> list[Buffer]:
        return [buffer for buffer in self.buffers if buffer.role == "output"]

    @property
    def has_reference(self) -> bool:
        return bool(self.outputs) and all(buffer.expected is not None for buffer in self.outputs)

    def input_arrays(self) -> dict[str, "Array"]:
        from repro.model.arrays import input_array  # NumPy would slow every command's start

        return {
            b.name: input_array(self.seed, position, b.shape, b.dtype, *msgspec.structs.astuple(b.values))
            for position, b in enumerate(self.buffers)
            if b.is_filled
        }

    def expecting(self, outputs: Sequence["Array"]) -> "Kernel":
        """Return this kernel with an expected array for each output, in order."""
        from repro.model.arrays import pack

        if [tuple(array.shape) for array in outputs] != [tuple(buffer.shape) for buffer in self.outputs]:
            given, wanted = [a.shape for a in outputs], [b.shape for b in self.outputs]
            raise InputError(f"the reference gives shapes {given}, but the kernel's outputs are {wanted}")
        packed = {b.name: pack(array.astype(b.dtype)) for b, array in zip(self.outputs, outputs, strict=True)}
        return replace(self, buffers=tuple(replace(b, expected=packed.get(b.name)) for b in self.buffers))

    def without_shared_alignment(self) -> "Kernel":
        """Return this kernel with its static shared arrays declared as TVM did up to 0.24."""
        return replace(self, source=_ALIGNED_SHARED.sub(r"\1", self.source))


def _require_identifier(what: str, name: str) -> None:
    if not _IDENTIFIER.fullmatch(name):
        raise InputError(f"{name[:60]!r} cannot name a {what}")


class InputSet(Data, frozen=True):
    """Values for a kernel's parameters, with the expected output. Each set is chosen for one `purpose`."""

    purpose: str  # a few words for people, such as "fractions"
    buffers: tuple[Buffer, ...]  # they replace the kernel's first ones, and differ only in their content
    tolerance: Tolerance = Tolerance()
    steers: bool = False  # it may lead to other addresses than the first set does, so it is inspected too

    def applied_to(self, kernel: Kernel) -> Kernel:
        buffers = self.buffers + kernel.buffers[len(self.buffers) :]
        return replace(kernel, buffers=buffers, tolerance=self.tolerance)
