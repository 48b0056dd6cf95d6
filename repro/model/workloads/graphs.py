"""A Relax graph as plain data, which plain `tvm.compile` builds."""

import keyword
import math
import re
from typing import Any, Literal

import msgspec

from repro.model import limits
from repro.model.errors import InputError
from repro.model.kernel import ITEM_BYTES, Data, Scalar, Values
from repro.model.workloads.base import Operator
from repro.model.workloads.relax_operators import OPERATORS

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_AXIS = re.compile(
    r"(?![xy]\d+$|(R|T|I|np)$)[A-Za-z][A-Za-z0-9_]{0,39}"
)  # scripts use these for other things
_WORD = re.compile(r"[\w,.>-]{0,64}", re.ASCII)  # a layout, a mode, a dtype or einsum's subscripts
_MOST_VALUES = 128
_MOST_AXES = 8
_POSITIVE = ("pool_size", "dilation", "groups", "num_groups", "output_size")  # Relax takes 0 unchecked
_LONGEST_LIST = 2 * _MOST_AXES


class Tensor(Data, frozen=True):
    """An input of a graph. An extent that is a name is a dynamic axis, which the graph's `sizes` fix."""

    shape: tuple[int | str, ...]
    dtype: str = "float32"
    values: Values | None = None  # where an operator is undefined on others, as for an index
    # Makes it an `R.const` that is filled with this, and no parameter. Infinity is a word, for JSON.
    constant: int | float | Literal["inf", "-inf"] | None = None

    def __post_init__(self) -> None:
        if self.dtype not in ITEM_BYTES:
            raise InputError(f"a graph's input has the unsupported dtype {self.dtype[:40]!r}")
        limits.require_at_most("the number of an input's axes", len(self.shape), _MOST_AXES)
        for extent in self.shape:
            if not (_is_axis(extent) if isinstance(extent, str) else extent >= 1):
                raise InputError(f"an extent must be at least 1 or a name, not {repr(extent)[:40]}")
        if self.constant is not None:
            if any(isinstance(extent, str) for extent in self.shape):
                raise InputError("a constant cannot have a dynamic axis")
            if Scalar(self.dtype, self.constant).value != self.constant:
                raise InputError('write an infinite constant as "inf" or "-inf"; it cannot be NaN')

    @property
    def fill(self) -> int | float | None:
        """The constant as a number."""
        return float(self.constant) if isinstance(self.constant, str) else self.constant


class Operation(Data, frozen=True):
    """A call of `relax.op.<op>`. Values are numbered: first the graph's inputs, then its operations."""

    op: str  # such as "matmul" or "nn.conv2d"
    arguments: tuple[int | tuple[int, ...], ...] = ()  # earlier values; several are one Relax tuple
    attributes: dict[str, Any] = {}  # noqa: RUF012 (keyword arguments, as JSON)
    item: int | None = None  # the field that is taken, where the operator gives a tuple

    def __post_init__(self) -> None:
        if self.op not in OPERATORS:
            raise InputError(f"{self.op[:60]!r} is not a Relax operator that a graph may use")
        if self.item is not None and self.item < 0:
            raise InputError(f"the item of {self.op} cannot be negative")
        for name, value in self.attributes.items():
            parts = value if isinstance(value, list | tuple) else [value]
            if not (_NAME.fullmatch(name) and len(parts) <= _LONGEST_LIST and all(map(_is_plain, parts))):
                raise InputError(
                    f"the attribute {name[:40]!r} of {self.op} must be a number, a word or a short list"
                )
            is_count = name in _POSITIVE or (name == "strides" and self.op.startswith("nn."))
            if is_count and any(isinstance(part, int) and part < 1 for part in parts):
                raise InputError(f"the {name} of {self.op} must be at least 1")
        # As a file gives them, so that a graph equals its stored copy.
        lists = {name: list(v) if isinstance(v, tuple) else v for name, v in self.attributes.items()}
        msgspec.structs.force_setattr(self, "attributes", lists)

    @property
    def operands(self) -> list[int]:
        """The values that it reads, with those of its tuples in line."""
        return [at for each in self.arguments for at in ((each,) if isinstance(each, int) else each)]


class Graph(Operator, frozen=True, tag="graph"):
    """A Relax function. It returns each operation's value that no later one uses."""

    inputs: tuple[Tensor, ...]
    operations: tuple[Operation, ...]
    sizes: dict[str, int] = {}  # noqa: RUF012

    def __post_init__(self) -> None:
        if not self.operations:
            raise InputError("a graph needs at least one operation")
        count = len(self.inputs) + len(self.operations)
        limits.require_at_most("the number of a graph's inputs and operations", count, _MOST_VALUES)
        for number, operation in enumerate(self.operations, len(self.inputs)):
            if later := [at for at in operation.operands if not 0 <= at < number]:
                raise InputError(
                    f"value {number} ({operation.op}) reads {later[0]}, which is no earlier value"
                )
        axes = {extent for tensor in self.inputs for extent in tensor.shape if isinstance(extent, str)}
        for name in sorted(axes | set(self.sizes)):
            if not _is_axis(name) or self.sizes.get(name, 0) < 1:
                raise InputError(f"sizes must give the dynamic axis {name[:40]!r} an extent of at least 1")
        size = sum(math.prod(self.shape_of(tensor)) * ITEM_BYTES[tensor.dtype] for tensor in self.inputs)
        limits.require_at_most("the inputs' size in bytes", size, limits.TOTAL_BUFFER_BYTES)

    def shape_of(self, tensor: Tensor) -> tuple[int, ...]:
        """Return the shape at which an input is run."""
        return tuple(self.sizes[extent] if isinstance(extent, str) else extent for extent in tensor.shape)

    @property
    def results(self) -> list[int]:
        """The values that it returns, in order."""
        used = {at for operation in self.operations for at in operation.operands}
        first = len(self.inputs)
        return [at for at in range(first, first + len(self.operations)) if at not in used]

    def plain(self) -> dict[str, Any]:
        return {"sizes": {}} | dict(msgspec.to_builtins(self))

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self, order="sorted"))


def _is_axis(name: str) -> bool:
    return bool(_AXIS.fullmatch(name)) and not keyword.iskeyword(name)


def _is_plain(value: object) -> bool:
    if isinstance(value, str):
        return bool(_WORD.fullmatch(value))
    return value is None or (isinstance(value, int | float) and abs(value) < 1 << 63)
