"""Finding the input files, and streaming each as chunks of whole lines in UTF-8."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from repro.model.errors import InputError
from repro.model.text import encoding_of
from repro.triage import limits

STDIN = "-"
# Scripts and notes beside the logs quote error messages without being any.
_NOT_LOGS = (".py", ".sh", ".md", ".rst", ".html", ".cu", ".cc", ".cpp", ".h", ".repro.json")
_CONTROL = bytes(set(range(32)) - set(b"\a\b\t\n\v\f\r\x1b"))
_ARCHIVES = {b"PK\3\4": "zip", b"\xfd7zXZ": "xz", b"BZh91AY": "bzip2", b"\x28\xb5\x2f\xfd": "zstd"}
_HEAD_BYTES = 4096

# Called with a line's number and what is wrong with it.
OnDamage = Callable[[int, str], None]


class NotALog(InputError):
    """A file that exists and holds nothing to triage."""


def files_under(path: str) -> list[str]:
    """Return the path itself, or the files in a folder. Links to folders are not followed."""
    if path == STDIN:
        return [path]
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        paths = (os.path.join(folder, name) for name in sorted(names) if not name.endswith(_NOT_LOGS))
        found += [file for file in paths if os.path.isfile(file)]
    if not found:
        raise InputError(f"{path}: the folder holds no log")
    return found


def chunks(path: str, on_damage: OnDamage) -> Iterator[bytes]:
    """Yield chunks of whole lines. Overlong lines are cut, and a damaged gzip is read up to the damage."""
    line = 1
    try:
        with _open(path) as file:
            for chunk in _whole_lines(_as_utf8(_blocks(file)), on_damage):
                line += chunk.count(b"\n")
                yield chunk
    except _Damaged as damage:
        if line == 1:
            raise NotALog(str(damage)) from None
        on_damage(line - 1, str(damage))
    except OSError as error:
        raise NotALog(error.strerror or str(error)) from None


class _Damaged(Exception):
    """The rest of the file cannot be read."""


def _open(path: str) -> AbstractContextManager[BinaryIO]:
    if path != STDIN:
        return Path(path).open("rb")
    if sys.stdin is None:
        raise NotALog("standard input is closed")
    return nullcontext(sys.stdin.buffer)


class _Rewound(io.RawIOBase):
    """A stream with `head` put back in front of it, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = head, rest

    def read(self, size: int = -1, /) -> bytes:
        given, self._head = self._head[:size], self._head[size:]
        return given or self._rest.read(size)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    block = file.read(max(limits.CHUNK_BYTES, _HEAD_BYTES))
    if block.startswith(b"\x1f\x8b"):
        yield from _gunzipped(gzip.GzipFile(fileobj=cast(BinaryIO, _Rewound(block, file))))
        return
    while block:
        yield block
        block = file.read(limits.CHUNK_BYTES)


def _gunzipped(file: gzip.GzipFile) -> Iterator[bytes]:
    block, total = bytearray(), 0
    try:
        # read() would lose what it had inflated when it meets the damage.
        while piece := file.read1(limits.CHUNK_BYTES):
            block += piece
            total += len(piece)
            if total > limits.DECOMPRESSED_BYTES:
                raise EOFError
            if len(block) >= max(limits.CHUNK_BYTES, _HEAD_BYTES):
                yield bytes(block)
                block.clear()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield bytes(block)
        if total > limits.DECOMPRESSED_BYTES:
            raise _Damaged(f"not read past the limit of {limits.DECOMPRESSED_BYTES:,} bytes") from None
        raise _Damaged("the gzip data is cut off or damaged") from None
    yield bytes(block)


def _as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    head = next(blocks, b"")
    for magic, name in _ARCHIVES.items():
        if head.startswith(magic):
            raise NotALog(f"a binary {name} archive: unpack it first (only gzip is read)")
    converted = map(str.encode, codecs.iterdecode(chain([head], blocks), encoding_of(head), "replace"))
    first = next(converted, b"")
    sample = first[:_HEAD_BYTES]
    if len(sample) - len(sample.translate(None, _CONTROL)) > 0.03 * len(sample):
        raise NotALog("a binary file, not a log")
    # Elsewhere a lone carriage return redraws a progress bar, and editors do not count it as a line.
    line_end = b"\r" if b"\n" not in first.rstrip() else b"\n"
    yield first.replace(b"\r\n", b"\n").replace(line_end, b"\n")
    for block in converted:
        yield block.replace(line_end, b"\n")


def _whole_lines(blocks: Iterator[bytes], on_damage: OnDamage) -> Iterator[bytes]:
    # A chunk is held back so that a last line with no line feed stays with the error that it ends.
    held, unfinished, line = b"", bytearray(), 1
    damage = None
    try:
        for block in blocks:
            head, newline, rest = block.partition(b"\n")
            room = limits.LINE_BYTES + 1 - len(unfinished)
            unfinished += head[:room]
            if 0 < room <= len(head):
                on_damage(line, f"the line is cut at the limit of {limits.LINE_BYTES:,} bytes")
            if newline:
                whole = rest.rfind(b"\n") + 1
                if held:
                    yield held
                held = b"".join((unfinished, b"\n", rest[:whole]))
                line += 1 + rest.count(b"\n")
                unfinished = bytearray(rest[whole:])
    except _Damaged as error:
        damage = error
    if held or unfinished:
        yield held + unfinished + b"\n" * bool(unfinished)
    if damage:
        raise damage
