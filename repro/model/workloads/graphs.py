"""A Relax graph as plain data, which plain `tvm.compile` builds."""

from typing import Any

import msgspec

from repro.model.kernel import Data, Values
from repro.model.workloads.base import Operator


class Tensor(Data, frozen=True):
    """An input of a graph. An extent that is a name is a dynamic axis, which the graph's `sizes` fix."""

    shape: tuple[int | str, ...]
    dtype: str = "float32"
    values: Values | None = None  # where an operator is undefined on others, as for an index
    constant: int | float | None = None  # makes it an `R.const` that is filled with this, and no parameter


class Operation(Data, frozen=True):
    """A call of `relax.op.<op>`. Values are numbered: first the graph's inputs, then its operations."""

    op: str  # such as "matmul" or "nn.conv2d"
    arguments: tuple[int | tuple[int, ...], ...] = ()  # earlier values; several are one Relax tuple
    attributes: dict[str, Any] = {}  # noqa: RUF012 (keyword arguments, as JSON)
    item: int | None = None  # the field that is taken, where the operator gives a tuple


class Graph(Operator, frozen=True, tag="graph"):
    """A Relax function. It returns each operation's value that no later one uses."""

    inputs: tuple[Tensor, ...]
    operations: tuple[Operation, ...]
    sizes: dict[str, int] = {}  # noqa: RUF012

    def plain(self) -> dict[str, Any]:
        return {"sizes": {}} | dict(msgspec.to_builtins(self))

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self, order="sorted"))
