"""The four wmma calls: their translation, and what they do when they run.

A fragment is a tile of ordinary memory in the first thread of its warp. While a block matches a view of it,
the view says where the tile lies. Once views are lowered only its index is left, and tiles lie end to end.
"""

from typing import Any, NamedTuple

import numpy as np

from repro.compilers.tvm.evaluator.expressions import Expressions
from repro.compilers.tvm.evaluator.machine import UNSET, Machine, Site, Undecided
from repro.compilers.tvm.evaluator.memory import CheckedMemory
from repro.compilers.tvm.evaluator.scope import Pointer, Scope
from repro.compilers.tvm.ir.nodes import Node, loaded_buffer, op_name
from repro.model.arrays import Array

CALLS = ("tvm_fill_fragment", "tvm_load_matrix_sync", "tvm_store_matrix_sync", "tvm_mma_sync")
_SIDE = 16
_TRANSPOSED = -1  # a place in a fragment's memory that no element has
_ALIGNMENT = 16  # bytes, of each row in memory
_STATEMENTS = 64  # that take as long as a tile's elements


class Tile(NamedTuple):
    """Where a 16 by 16 matrix lies, in bytes."""

    memory: dict[int, Any]
    size: int  # of the memory
    start: int
    row: int  # from one row to the next
    width: int
    site: Site


class Fragments:
    """Translates the wmma calls of one function."""

    def __init__(self, scope: Scope, expressions: Expressions) -> None:
        self._scope, self._expressions = scope, expressions

    def call(self, call: Node) -> list[str]:
        name, arguments, scope = str(op_name(call)), list(call.args), self._scope
        scope.calls.add(name)
        scope.checks_alignment = True
        try:
            is_product = name == "tvm_mma_sync"
            method, operands = self._product(arguments) if is_product else self._move(name, arguments)
        except Undecided as what:
            return [self._expressions.unknown(str(what))]
        line = f"{method}({', '.join(operands)})"
        if not scope.in_kernel:
            return [line]
        return [f"if {scope.meet(scope.fresh(''), 'Block.first_lanes')}: {line}"]

    def _product(self, arguments: list[Node]) -> tuple[str, list[str]]:
        pairs = zip(arguments[::2], arguments[1::2], strict=True)
        tiles = [self._fragment(data, index, writes=at == 0) for at, (data, index) in enumerate(pairs)]
        return "tensor_core.multiply", tiles

    def _move(self, name: str, arguments: list[Node]) -> tuple[str, list[str]]:
        data, *shape, index = arguments[:5]
        if tuple(map(int, shape)) != (_SIDE,) * 3:
            raise Undecided(f"fragments of the shape {'x'.join(map(str, shape))}")
        stores = name == "tvm_store_matrix_sync"
        fragment = self._fragment(data, index, writes=not stores)
        if name == "tvm_fill_fragment":
            return "tensor_core.fill", [fragment, self._expressions.scalar(arguments[5])]
        address, stride, layout = arguments[5:]
        own, pointer = self._pointer(data), self._pointer(address)
        row = f"{self._expressions.scalar(stride)}*{own.width}"
        matrix = self._tile(pointer, pointer.offset, row, own.width, self._site(address, stores), stores)
        # Until views are lowered, a buffer may not yet have the strides that it will have on the GPU.
        how = [str(layout.value == "col_major"), str(own.strides is None)]
        return ("tensor_core.store" if stores else "tensor_core.load"), [fragment, matrix, *how]

    def _fragment(self, data: Node, index: Node, writes: bool) -> str:
        pointer, number = self._pointer(data), self._expressions.scalar(index)
        site = self._scope.site(_buffer(data), [index], writes)
        if pointer.strides is None:
            self._scope.indexed_by_fragment.add(pointer.storage)
            start, row = f"{pointer.offset}+{number}*{_SIDE * _SIDE * pointer.width}", str(_SIDE)
        else:
            several = self._expressions.unknown("a view of several fragments")
            start, row = f"({several} if {number} else {pointer.offset})", pointer.strides[-2]
        return self._tile(pointer, start, f"{row}*{pointer.width}", pointer.width, site, writes)

    def _site(self, address: Node, writes: bool) -> str:
        if op_name(address) == "address_of":
            load = address.args[0]
            return self._scope.site(loaded_buffer(load), list(load.indices), writes)
        return self._scope.site(_buffer(address.args[1]), [address.args[2]], writes)

    def _tile(self, pointer: Pointer, start: str, row: str, width: int, site: str, writes: bool) -> str:
        storage = pointer.storage
        storage.widths.add(width)
        self._scope.footprint.touch(storage, writes)
        return f"Tile({storage.name}, {storage.size}, {start}, {row}, {width}, {site})"

    def _pointer(self, address: Node) -> Pointer:
        if (pointer := self._expressions.pointer(address)) is None:
            raise Undecided("the address of a fragment")
        return pointer


class TensorCore:
    """Runs the wmma calls, once for each warp. Sums are exact, as everywhere in the evaluator."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def fill(self, fragment: Tile, value: float) -> None:
        self._write(fragment, np.full((_SIDE, _SIDE), value))

    def load(self, fragment: Tile, matrix: Tile, is_transposed: bool, has_final_strides: bool) -> None:
        """Load a fragment in the order of memory, and record whether it is to be read transposed."""
        self._check_alignment(matrix, has_final_strides)
        self._write(fragment, self._read(matrix))
        fragment.memory[_TRANSPOSED] = is_transposed

    def store(self, fragment: Tile, matrix: Tile, is_transposed: bool, has_final_strides: bool) -> None:
        self._check_alignment(matrix, has_final_strides)
        values = self._read(fragment)
        self._write(matrix, values.T if is_transposed else values)

    def multiply(self, result: Tile, a: Tile, b: Tile, addend: Tile) -> None:
        if any(it.memory and _TRANSPOSED not in it.memory for it in (a, b)):
            raise Undecided("only the call that loads a fragment says which way it is multiplied")
        left, right = (self._read(it).T if it.memory.get(_TRANSPOSED) else self._read(it) for it in (a, b))
        self._write(result, left @ right + self._read(addend))

    def _check_alignment(self, matrix: Tile, has_final_strides: bool) -> None:
        if has_final_strides and (matrix.start % _ALIGNMENT or matrix.row % _ALIGNMENT):
            where = f"starts at byte {matrix.start}, with rows {matrix.row} apart"
            message = f"the fragment at {matrix.site} {where}: both must be multiples of 16"
            self._machine.note("misaligned-fragment", message, matrix.site)

    def _places(self, tile: Tile) -> list[int]:
        """Return the byte offsets of a tile's elements, or none if the tile is out of bounds."""
        self._machine.spend(_STATEMENTS)
        rows = (tile.start + row * tile.row for row in range(_SIDE))
        places = [at for first in rows for at in range(first, first + _SIDE * tile.width, tile.width)]
        for end in (min(places), max(places)):
            if not 0 <= end <= tile.size - tile.width:
                self._machine.outside(tile.site, (end // tile.width,), (tile.size // tile.width,))
                return []
        return places

    def _read(self, tile: Tile) -> Array:
        memory, places = tile.memory, self._places(tile)
        if isinstance(memory, CheckedMemory):
            values = [memory.load(at, tile.width, tile.site) for at in places]
        else:
            values = [memory.get(at, UNSET) for at in places]
        return np.array(values or [UNSET] * _SIDE * _SIDE, np.float64).reshape(_SIDE, _SIDE)

    def _write(self, tile: Tile, values: Array) -> None:
        elements = zip(self._places(tile), values.ravel().tolist(), strict=False)
        if isinstance(tile.memory, CheckedMemory):
            for at, value in elements:
                tile.memory.store(at, tile.width, value, tile.site)
        else:
            tile.memory.update(elements)


def _buffer(data: Node) -> Node:
    """Return the buffer that a call's operand names. From 0.26 on, the operand is a call for its data."""
    return data.args[0] if op_name(data) else data
