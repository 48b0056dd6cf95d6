"""What the IR's variables and buffers are called in the translated code, at one point of the program."""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from repro.compilers.tvm.evaluator.footprint import Footprint, Storage
from repro.compilers.tvm.evaluator.machine import Site, ThreadModel
from repro.compilers.tvm.ir.nodes import Node, dtype_of, storage_key

_DTYPE = re.compile(r"(bool|[a-z]+)(\d*)\w*?(?:x(\d+))?")


@dataclass(frozen=True)
class Dtype:
    family: str  # "int", "uint", "float", "bool" and so on
    bits: int
    lanes: int

    @classmethod
    def of(cls, node: Node) -> "Dtype":
        return cls._named(dtype_of(node) or "void")

    @staticmethod
    @functools.cache
    def _named(name: str) -> "Dtype":
        found = _DTYPE.fullmatch(name)
        assert found is not None
        return Dtype(found[1], int(found[2] or 8), int(found[3] or 1))

    @property
    def width(self) -> int:
        """Of one lane, in bytes."""
        return max(self.bits // 8, 1)

    @property
    def is_float(self) -> bool:
        return self.family.endswith("float")


@dataclass(frozen=True)
class Pointer:
    storage: Storage
    width: int  # of what it points to
    offset: str = "0"  # code, in bytes
    strides: tuple[str, ...] | None = None  # code, in elements, for a view that a block matches


class Scope:
    """The names of one translation. A use of something out of scope is added to `undefined`."""

    def __init__(self, threads: ThreadModel, wraps: bool = False) -> None:
        self.threads = threads
        self.wraps = wraps  # signed integers of 32 and 64 bits too, which TVM takes to have no bounds
        self.constants: dict[str, Any] = {}  # objects that the code refers to
        self.undefined: list[str] = []
        self.calls: set[str] = set()
        self.operand_pairs: list[tuple[Node, Node]] = []  # of each operation that needs one type for both
        self.footprint = Footprint()
        self.checks_alignment = False
        self.indexed_by_element: set[Storage] = set()
        self.indexed_by_fragment: set[Storage] = set()
        self.loops: list[str] = []  # code for the number and the iteration of each loop around it
        self.meetings = 0
        self.in_kernel = False
        self._known: dict[int, Any] = {}  # TVM's nodes hash by identity
        self._numbers = itertools.count()

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def constant(self, value: object, name: str | None = None) -> str:
        self.constants[name := name or self.fresh("k")] = value
        return name

    def named(self, stem: str, code: str) -> str:
        """Return a new name, which the caller assigns that code to."""
        self.footprint.definitions[name := self.fresh(stem)] = code
        return name

    def site(self, buffer: Node, indices: list[Node], writes: bool) -> str:
        return self.constant(Site(buffer, tuple(indices), writes))

    def meet(self, number: str, meeting: str = "None", offer: str = "None") -> str:
        """Return code that yields to the other threads. `number`, from `fresh("")`, is its program point."""
        self.meetings += 1
        return f"(yield ({''.join(f'{part}, ' for part in self.loops)}{number},), {meeting}, {offer})"

    @contextlib.contextmanager
    def nested(self) -> Iterator[None]:
        outer, self._known = self._known, self._known.copy()
        yield
        self._known = outer

    def define(self, node: Node, meaning: list[str] | Pointer) -> None:
        """Bind a variable or a buffer to a pointer, or to code for each of its lanes."""
        self._known[storage_key(node)] = meaning

    def knows(self, node: Node) -> bool:
        return storage_key(node) in self._known

    def meaning(self, node: Node) -> list[str] | Pointer | None:
        found: list[str] | Pointer | None = self._known.get(storage_key(node))
        if found is None:
            self.undefined.append(str(node.name))
        return found

    def pointer_to(self, buffer: Node) -> Pointer:
        found = self.meaning(buffer)
        return found if isinstance(found, Pointer) else Pointer(Storage("missing", "local", "0", False), 1)
