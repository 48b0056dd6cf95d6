"""One session with TVM's RPC server, which serves it from a new process and serves no other meanwhile.

TVM's servers are easy to kill. The C++ one aborts on a timeout that is not a whole number, and gets SIGPIPE
if it greets a client that has gone. From 0.17 the Python one stops serving once a session's process fails,
which it does if its client hangs up in the middle of a call. A Session avoids all three.
"""

import contextlib
import math
import struct
import threading
import time
from enum import IntEnum
from typing import Any

from repro.devices.rpc.link import Dropped, Link, LinkError
from repro.devices.rpc.tracker import Address, Server
from repro.devices.rpc.values import CURRENT, LEGACY, Value, Word, sized
from repro.model.errors import HarnessError

_CUDA = 2  # DLPack's number for the kind of device
GRACE_SECONDS = 5.0  # for the server to report that it has ended a session
LEAVING_SECONDS = 2.0  # for the server to finish a call that was interrupted
_EXPIRY_SLACK_SECONDS = 0.25  # the server's clock starts a little before ours
_MOST_SECONDS = 1_000_000  # the Python server's wait overflows at 2**31 ms
_RETRY_SECONDS = 0.05
_PIECE_BYTES = 1 << 20  # of a copy: the server buffers a whole call, and an interrupted one must be finished
_MAGIC, _KEY_IN_USE, _WRONG_KEY = 0xFF271, 0xFF272, 0xFF273
_VERSION = b"0.8.0"
_BYTE = struct.pack("<BBH", 1, 8, 1)  # uint8
_ALIGNMENT = 256
_LONGEST_ANSWER = 64 << 20  # an error may quote the whole of a kernel's PTX


class _Code(IntEnum):
    SHUTDOWN, INIT, CALL, RETURN, EXCEPTION, COPY_FROM, COPY_TO, COPIED, FUNCTION, RELEASE = range(1, 11)
    ATTRIBUTE, ALLOCATE, FREE, SYNCHRONISE = range(12, 16)


_ANSWERS = (_Code.RETURN, _Code.COPIED, _Code.EXCEPTION)


class RemoteError(HarnessError):
    """The server is alive, and a call raised there. `said` is its message."""

    def __init__(self, peer: str, said: str) -> None:
        # TVM appends the source of a kernel that it could not launch; older releases add their own stack.
        self.said = said.partition("// func_name=")[0].partition("\nStack trace")[0].strip()
        super().__init__(f"{peer} says: {self.said}")


class Expired(RemoteError):
    """The server has ended the session's process, because its time was up."""


class _Refused(LinkError):
    """The server, or the proxy before it, does not take the key."""


class _KeyInUse(_Refused):
    """Another client is waiting at the proxy for a server with this key."""


def whole_seconds(seconds: float) -> int:
    """Round a session's length up to the whole seconds that every server takes. Zero would mean no limit."""
    return min(max(1, math.ceil(seconds)), _MOST_SECONDS)


def has_expired(ends: float) -> bool:
    """Whether the server may have ended a session that lasts until `ends`, by `time.monotonic`."""
    return time.monotonic() >= ends - _EXPIRY_SLACK_SECONDS


def connect(
    address: Address, patience: float, seconds: float, stop: threading.Event | None = None
) -> "Session":
    """Open a session with the next free server at the address, or raise LinkError after `patience`."""
    give_up = time.monotonic() + patience
    while True:
        try:
            return Session(address.next_server(patience, stop), patience, seconds, stop)
        except _Refused as refusal:
            # A tracker still hands out the keys of servers that have left a proxy.
            may_pass = address.is_tracker or isinstance(refusal, _KeyInUse)
            if not may_pass or time.monotonic() > give_up:
                raise
        time.sleep(_RETRY_SECONDS)


class Session:
    """A session that the server ends after `whole_seconds(seconds)`: nothing else stops a hung kernel.

    Its methods act on the server's first GPU. They raise RemoteError, or LinkError if the
    server has gone or stays silent past the session's end. One thread uses it at a time.
    """

    def __init__(
        self, server: Server, patience: float, seconds: float, stop: threading.Event | None = None
    ) -> None:
        self.link = Link("the RPC server", server.host, server.port, patience, stop)
        self._device = struct.pack("<ii", _CUDA, 0)
        self._functions: dict[str, Word | None] = {}
        self._dialect, self._is_served, self._is_in_a_call = CURRENT, False, False
        seconds = whole_seconds(seconds)
        try:
            self._greet(f"client:{server.key} -timeout={seconds}")
            self._ends = time.monotonic() + seconds
            self.link.allow(seconds + GRACE_SECONDS)
            self.link.remedy = "see its log, and restart it"
            # The answer is None, and its type code tells the server's dialect.
            if self._exchange(_Code.INIT, sized(_VERSION), bytes(4)) == LEGACY.encode([None]):
                self._dialect = LEGACY
        except BaseException:
            self.close()
            raise

    @property
    def is_legacy(self) -> bool:
        """Whether the server's TVM is from before 0.21."""
        return self._dialect.is_legacy

    @property
    def seconds_left(self) -> float:
        return self._ends - time.monotonic()

    def close(self) -> None:
        """End the session. It frees nothing: after a trap that can abort the process, and the server too."""
        if self._is_served:
            self._is_served = False
            self.link.send_final(struct.pack("<Qi", 4, _Code.SHUTDOWN), LEAVING_SECONDS, self._is_in_a_call)
        self.link.close()

    def function(self, name: str) -> Word | None:
        """Return the server's global function of that name, or None if it has none."""
        if name not in self._functions:
            found = self._ask(_Code.FUNCTION, name)
            self._functions[name] = found if found and any(found.content) else None
        return self._functions[name]

    def call(self, function: str | Word, *arguments: Value) -> Any:
        """Call a remote function. An object is returned as a Word, which the caller must `release`."""
        handle = self.function(function) if isinstance(function, str) else function
        if handle is None:
            raise LinkError(f"{self.link.peer} has no function {function}", "run a newer TVM there")
        answer = self._exchange(_Code.CALL, handle.content, self._dialect.encode(arguments))
        kind, *_, result = self._decode(answer, at_least=2)
        return Word(kind, result.content) if isinstance(result, Word) else result

    def release(self, held: Word) -> None:
        self._ask(_Code.RELEASE, Word(self._dialect.pointer, held.content), held.kind)

    def attribute(self, number: int) -> Any:
        """Return the GPU's attribute with this number in TVM's DeviceAttrKind."""
        return self._ask(_Code.ATTRIBUTE, self._as_device(), number)

    def allocate(self, size: int) -> int:
        dtype = Word(self._dialect.dtype, _BYTE + bytes(4))
        address = self._ask(_Code.ALLOCATE, self._as_device(), size, _ALIGNMENT, dtype)
        return int.from_bytes(address.content, "little")

    def free(self, address: int) -> None:
        self._ask(_Code.FREE, self._as_device(), self._as_pointer(address))

    def synchronise(self) -> None:
        self._ask(_Code.SYNCHRONISE, self._as_device(), self._as_pointer(0))

    def write(self, address: int, content: memoryview) -> None:
        for start in range(0, content.nbytes, _PIECE_BYTES):
            piece = content[start : start + _PIECE_BYTES]
            self._exchange(_Code.COPY_TO, self._span(address + start, piece.nbytes), piece)

    def read(self, address: int, size: int) -> bytearray:
        content = bytearray()
        for start in range(0, size, _PIECE_BYTES):
            count = min(_PIECE_BYTES, size - start)
            content += self._exchange(_Code.COPY_FROM, self._span(address + start, count))
            if len(content) != start + count:
                raise self.link.garbled()
        return content

    def _greet(self, key: str) -> None:
        self.link.remedy = (
            "it serves one client at a time, so end any other, or else restart it; "
            "a tracker needs a key too, and a proxy the key of a server behind it"
        )
        # If we give up in the server's queue, its greeting then fails with an error, and not with SIGPIPE.
        self.link.reset_when_closed(True)
        self.link.send(struct.pack("<ii", _MAGIC, len(key.encode())), key.encode())
        answer = self.link.receive_number()
        self.link.reset_when_closed(False)
        if answer == _KEY_IN_USE:
            raise _KeyInUse(f"{self.link.peer} has another client waiting with this key", "end that client")
        if answer == _WRONG_KEY:
            raise _Refused(
                f"{self.link.peer} refuses the key",
                "give the key that it was started with, if any, and its tracker's address if it has one",
            )
        if answer != _MAGIC:
            raise self.link.garbled()
        self._is_served = self._is_in_a_call = True
        self.link.receive_text()

    def _ask(self, code: _Code, *arguments: Value) -> Any:
        return self._decode(self._exchange(code, self._dialect.encode(arguments)), at_least=1)[0]

    def _exchange(self, code: _Code, *parts: bytes | memoryview) -> bytearray:
        self._is_in_a_call = True
        try:
            self.link.send(struct.pack("<Qi", 4 + sum(map(len, parts)), code), *parts)
            size, answer = struct.unpack("<Qi", self.link.receive(12))
            if not 4 <= size <= _LONGEST_ANSWER or answer not in _ANSWERS:
                raise self.link.garbled()
            content = self.link.receive(size - 4)
        except LinkError as error:
            self._is_served = False
            # The C++ server, and the Python one before 0.13, end a session without sending an error.
            if isinstance(error, Dropped) and has_expired(self._ends):
                raise Expired(self.link.peer, "the session's time is up") from None
            raise
        self._is_in_a_call = False
        if answer == _Code.EXCEPTION:
            said = content[16:].decode(errors="replace")  # one string, which both dialects place alike
            self._is_served = not said.startswith("RPCSessionTimeoutError")
            raise (RemoteError if self._is_served else Expired)(self.link.peer, said)
        return content

    def _decode(self, answer: bytearray, at_least: int) -> list[Any]:
        with contextlib.suppress(struct.error):
            if len(values := self._dialect.decode(bytes(answer))) >= at_least:
                return values
        raise self.link.garbled()

    def _span(self, address: int, size: int) -> bytes:
        """Encode a range of device memory for a copy: a DLTensor of bytes, and their count."""
        return struct.pack("<Q8si4sqQQ", address, self._device, 1, _BYTE, size, 0, size)

    def _as_device(self) -> Word:
        return Word(self._dialect.device, self._device)

    def _as_pointer(self, address: int) -> Word:
        return Word(self._dialect.pointer, struct.pack("<Q", address))
