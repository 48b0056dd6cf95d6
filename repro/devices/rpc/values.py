"""Encoding and decoding the arguments and results of remote calls.

TVM 0.21 renumbered their types and moved each number next to its value, but kept the protocol's version.
"""

import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Word:
    """An opaque 8-byte value with its type code: a pointer, a device, or one of the server's objects."""

    kind: int
    content: bytes


Value = int | str | bytes | Word | None


@dataclass(frozen=True)
class Dialect:
    """The type codes of one generation of the protocol, and its encoding of values."""

    is_legacy: bool
    none: int
    integer: int
    boolean: int
    pointer: int
    dtype: int
    device: int
    text: int
    binary: int

    def encode(self, values: Sequence[Value]) -> bytes:
        typed = [(struct.pack("<i", kind), content) for kind, content in map(self._typed, values)]
        groups = zip(*typed, strict=True) if self.is_legacy else typed
        return struct.pack("<i", len(typed)) + b"".join(part for group in groups for part in group)

    def decode(self, packet: bytes) -> list[Any]:
        """Return the packet's values. Raise struct.error if it ends too soon."""
        stream = io.BytesIO(packet)
        count = _read(stream, "<i")
        kinds = (_read(stream, "<i") for _ in range(count))
        return [self._value(kind, stream) for kind in (list(kinds) if self.is_legacy else kinds)]

    def _typed(self, value: Value) -> tuple[int, bytes]:
        if value is None:
            return self.none, b""
        if isinstance(value, Word):
            return value.kind, value.content
        if isinstance(value, int):
            return self.integer, struct.pack("<Q", value % (1 << 64))
        return (self.text, sized(value.encode())) if isinstance(value, str) else (self.binary, sized(value))

    def _value(self, kind: int, stream: io.BytesIO) -> Value:
        if kind == self.none:
            return None
        if kind in (self.integer, self.boolean):
            return _read(stream, "<q")
        if not self.is_legacy and kind in _STRING_OBJECTS:
            kind, _ = self.text, stream.read(4)
        if kind == self.text:
            return stream.read(_read(stream, "<I4x")).decode(errors="replace")
        return Word(kind, struct.pack("<q", _read(stream, "<q")))


_STRING_OBJECTS = (11, 65)  # short and long; their number is sent twice
CURRENT = Dialect(False, none=0, integer=1, boolean=2, pointer=4, dtype=5, device=6, text=8, binary=9)
LEGACY = Dialect(True, none=4, integer=0, boolean=15, pointer=3, dtype=5, device=6, text=11, binary=12)


def sized(content: bytes) -> bytes:
    return struct.pack("<Q", len(content)) + content


def _read(stream: io.BytesIO, layout: str) -> int:
    return int(struct.unpack(layout, stream.read(struct.calcsize(layout)))[0])
